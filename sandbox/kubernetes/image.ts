import { createHash } from 'node:crypto';
import { copyFile, mkdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runProgram } from '../../src/base/program.js';
import { IMAGE } from './node.js';

/** BusyBox, with a script for its command. */
export interface ScriptImage {
  name: string;
  env: string[];
  script: string;
}

const SLEEPER = { name: IMAGE, env: [], script: 'trap "exit 0" TERM INT; sleep 2147483647 & wait' };

/** Builds the plain image and `more`, with no registry or builder, and returns the path of their archive. */
export async function buildImages(busybox: string, parent: string, more: ScriptImage[]): Promise<string> {
  const folder = join(parent, 'image');
  const bin = join(folder, 'root', 'bin');
  await mkdir(bin, { recursive: true });
  await copyFile(busybox, join(bin, 'busybox'));
  const applets = (await runProgram(busybox, ['--list']))
    .split('\n')
    .filter((name) => name !== '' && name !== 'busybox');
  await Promise.all(applets.map((name) => symlink('busybox', join(bin, name))));
  await runProgram('tar', ['--mode=a+rX', '-cf', 'layer.tar', '-C', 'root', 'bin'], { cwd: folder });

  const layer = createHash('sha256')
    .update(await readFile(join(folder, 'layer.tar')))
    .digest('hex');
  const manifests = await Promise.all(
    [SLEEPER, ...more].map(async ({ name, env, script }, i) => {
      const config = {
        os: 'linux',
        architecture: process.arch === 'x64' ? 'amd64' : process.arch,
        config: { Env: ['PATH=/bin', ...env], Cmd: ['sh', '-c', script] },
        rootfs: { type: 'layers', diff_ids: [`sha256:${layer}`] },
      };
      await writeFile(join(folder, `${i}.json`), JSON.stringify(config));
      return { Config: `${i}.json`, RepoTags: [name], Layers: ['layer.tar'] };
    }),
  );
  await writeFile(join(folder, 'manifest.json'), JSON.stringify(manifests));
  const files = [...manifests.map(({ Config }) => Config), 'manifest.json', 'layer.tar'];
  await runProgram('tar', ['-cf', 'image.tar', ...files], { cwd: folder });
  return join(folder, 'image.tar');
}
