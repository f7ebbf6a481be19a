import { createHash } from 'node:crypto';
import { copyFile, mkdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runProgram } from '../../base/program.js';
import { IMAGE } from './node.js';

/** Builds an image of BusyBox alone, with no registry or builder, and returns the path of its archive. */
export async function buildImage(busybox: string, parent: string): Promise<string> {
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
  const config = {
    os: 'linux',
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    config: { Env: ['PATH=/bin'], Cmd: ['sh', '-c', 'trap "exit 0" TERM INT; sleep 2147483647 & wait'] },
    rootfs: { type: 'layers', diff_ids: [`sha256:${layer}`] },
  };
  await writeFile(join(folder, 'config.json'), JSON.stringify(config));
  await writeFile(
    join(folder, 'manifest.json'),
    JSON.stringify([{ Config: 'config.json', RepoTags: [IMAGE], Layers: ['layer.tar'] }]),
  );
  await runProgram('tar', ['-cf', 'image.tar', 'config.json', 'manifest.json', 'layer.tar'], { cwd: folder });
  return join(folder, 'image.tar');
}
