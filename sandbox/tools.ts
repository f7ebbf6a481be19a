import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import which from 'which';
import { quoted } from '../src/base/command-line.js';
import { messageOf } from '../src/base/errors.js';
import { bundled } from './bundled.js';
import { clusterctl } from './stand-ins/clusterctl.js';
import { helm } from './stand-ins/k0rdent.js';
import { kind } from './stand-ins/kind.js';
import { socketIn, type Invocation, type Printed } from './stand-ins/tool.js';
import type { World } from './world.js';

const TOOLS: Partial<Record<string, (world: World, invocation: Invocation) => Promise<Printed>>> = {
  kind,
  clusterctl,
  helm,
};

/** Puts the stand-in tools, `kubectl` and `cluster-e2e` in a folder for PATH. The stand-ins call back into this process. */
export async function serveTools(world: World): Promise<string> {
  const bin = join(world.folder, 'bin');
  await mkdir(bin);
  const running = (...words: string[]): string => `exec ${words.map(quoted).join(' ')} "$@"`;
  const shim = (name: string, ...lines: string[]): Promise<void> =>
    writeFile(join(bin, name), ['#!/bin/sh', ...lines, ''].join('\n'), { mode: 0o755 });
  // A user's tests may need the real helm, for any chart but k0rdent's.
  const realHelm = await which('helm', { nothrow: true });
  for (const name of Object.keys(TOOLS)) {
    const first =
      name === 'helm' && realHelm ? [`case "$*" in *k0rdent/kcm*) ;; *) ${running(realHelm)} ;; esac`] : [];
    await shim(name, ...first, running(process.execPath, bundled('sandbox-tool'), world.folder, name));
  }
  await shim('cluster-e2e', running(process.execPath, bundled('cli')));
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
