import { existsSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { cacheFolder } from '../../base/folders.js';
import { PINNED } from '../../base/versions.js';

export type Tool = 'kind' | 'clusterctl';

export const TOOL_VERSIONS: Record<Tool, string> = { kind: PINNED.kind, clusterctl: PINNED.clusterApi };

export const cachedToolPath = (tool: Tool, version: string): string =>
  join(cacheFolder(), `${tool}-${version}-${process.arch}`, tool);

/** The tool on PATH, or else the copy that an earlier run downloaded. */
export async function findTool(tool: Tool, version = TOOL_VERSIONS[tool]): Promise<string | undefined> {
  const cached = cachedToolPath(tool, version);
  return (await which(tool, { nothrow: true })) ?? (existsSync(cached) ? cached : undefined);
}
