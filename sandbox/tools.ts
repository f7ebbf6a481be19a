import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import which from 'which';
import { quoted } from '../src/base/command-line.js';
import { messageOf } from '../src/base/errors.js';
import { bundled } from './bundled.js';
import { clusterctlVariables } from './real/clusterctl.js';
import { issuersAuthority } from './real/issuers.js';
import { clusterctl } from './stand-ins/clusterctl.js';
import { hypershift } from './stand-ins/hypershift/program.js';
import { helm } from './stand-ins/k0rdent.js';
import { kind } from './stand-ins/kind.js';
import { socketIn, type Invocation, type ToolOutput } from './stand-ins/tool.js';
import type { Sandbox } from './sandbox.js';

const TOOLS: Partial<Record<string, (sandbox: Sandbox, invocation: Invocation) => Promise<ToolOutput>>> = {
  kind,
  clusterctl,
  helm,
  hypershift,
};

/** Puts the stand-in tools, `kubectl` and `cluster-e2e` in a folder for PATH. The stand-ins call back into this process. */
export async function serveTools(sandbox: Sandbox): Promise<string> {
  const bin = join(sandbox.folder, 'bin');
  await mkdir(bin);
  const running = (...words: string[]): string => `exec ${words.map(quoted).join(' ')} "$@"`;
  const shim = (name: string, ...lines: string[]): Promise<void> =>
    writeFile(join(bin, name), ['#!/bin/sh', ...lines, ''].join('\n'), { mode: 0o755 });
  // A user's tests may need the real helm, for any chart but k0rdent's.
  const realHelm = await which('helm', { nothrow: true });
  const { clusterctl: realClusterctl, eksctl: realEksctl } = sandbox.real.tools;
  const variables = Object.entries(clusterctlVariables(sandbox.folder)).map((pair) => pair.join('='));
  const passedOn: Partial<Record<string, string | null>> = {
    helm: realHelm && `case "$*" in *k0rdent/kcm*) ;; *) ${running(realHelm)} ;; esac`,
    clusterctl:
      realClusterctl &&
      `case " $* " in *" init "*) ;; *) ${running('env', ...variables, realClusterctl)} ;; esac`,
  };
  for (const name of Object.keys(TOOLS))
    await shim(
      name,
      passedOn[name] ?? '',
      running(process.execPath, bundled('sandbox-tool'), sandbox.folder, name),
    );
  await shim(
    'eksctl',
    realEksctl
      ? running('env', `SSL_CERT_FILE=${issuersAuthority(sandbox.folder)}`, realEksctl)
      : running(process.execPath, bundled('sandbox-eksctl')),
  );
  await shim('cluster-e2e', running(process.execPath, bundled('cli')));
  await symlink(join(sandbox.programs, 'kubectl'), join(bin, 'kubectl'));

  const server = createServer((request, response) => {
    void json(request)
      .then((body) => TOOLS[(body as Invocation).tool]?.(sandbox, body as Invocation))
      .catch((error: unknown): ToolOutput => ({ stderr: `Error: ${messageOf(error)}\n`, exitCode: 1 }))
      .then((printed) => response.end(JSON.stringify(printed)));
  });
  await new Promise<void>((resolve) => server.listen(socketIn(sandbox.folder), resolve));
  sandbox.signal.addEventListener('abort', () => server.close().closeAllConnections());
  return bin;
}
