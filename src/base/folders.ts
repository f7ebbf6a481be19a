import { randomUUID } from 'node:crypto';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** The variable's value, unless it is unset or empty. */
export const variable = (name: string, env = process.env): string | undefined => env[name] || undefined;

/** Downloaded programs, kept between runs. */
export function cacheFolder(): string {
  const root = variable('RUNNER_TOOL_CACHE') ?? variable('XDG_CACHE_HOME') ?? join(homedir(), '.cache');
  return join(root, 'cluster-e2e');
}

/** Kubeconfigs. A runner empties its temporary folder after each job, so there they last one job. */
export function stateFolder(): string {
  const root = variable('RUNNER_TEMP') ?? variable('XDG_STATE_HOME') ?? join(homedir(), '.local', 'state');
  return join(root, 'cluster-e2e');
}

/** Replaces the file in one step, so that it is never half written or readable by others. */
export async function writePrivateFile(path: string, content: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, content, { mode: 0o600 });
  await rename(draft, path);
}
