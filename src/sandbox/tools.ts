import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { messageOf } from '../base/errors.js';
import { bundled } from './bundled.js';
import { clusterctl } from './stand-ins/clusterctl.js';
import { kind } from './stand-ins/kind.js';
import { socketIn, type Invocation, type Printed } from './stand-ins/tool.js';
import type { World } from './world.js';

const TOOLS: Partial<Record<string, (world: World, invocation: Invocation) => Promise<Printed>>> = {
  kind,
  clusterctl,
};

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** Puts `kind`, `clusterctl`, `kubectl` and `cluster-e2e` in a folder for PATH. The first two call back into this process. */
export async function serveTools(world: World): Promise<string> {
  const bin = join(world.folder, 'bin');
  await mkdir(bin);
  const shim = (name: string, ...args: string[]): Promise<void> =>
    writeFile(
      join(bin, name),
      `#!/bin/sh\nexec ${[process.execPath, ...args].map(quoted).join(' ')} "$@"\n`,
      { mode: 0o755 },
    );
  for (const name of Object.keys(TOOLS)) await shim(name, bundled('sandbox-tool'), world.folder, name);
  await shim('cluster-e2e', bundled('cli'));
  await symlink(join(world.programs, 'kubectl'), join(bin, 'kubectl'));

  const server = createServer((request, response) => {
    void json(request)
      .then((body) => TOOLS[(body as Invocation).tool]?.(world, body as Invocation))
      .catch((error: unknown): Printed => ({ stderr: `Error: ${messageOf(error)}\n`, exitCode: 1 }))
      .then((printed) => response.end(JSON.stringify(printed)));
  });
  await new Promise<void>((resolve) => server.listen(socketIn(world.folder), resolve));
  world.signal.addEventListener('abort', () => server.close().closeAllConnections());
  return bin;
}
