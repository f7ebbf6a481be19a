import { rm } from 'node:fs/promises';
import { kubeconfigPathOf } from '../../base/folders.js';
import { present } from '../../base/lists.js';
import { runProgram, type ProgramOptions } from '../../base/program.js';
import { PINNED } from '../../base/versions.js';

/** The `kind` program. It is always told which kubeconfig to edit, or it would edit the user's own. */
export class KindProgram {
  constructor(
    private readonly path: string,
    private readonly options: ProgramOptions,
  ) {}

  async clusters(): Promise<string[]> {
    return present(
      (await runProgram(this.path, ['get', 'clusters'], { signal: this.options.signal })).split(/\r?\n/),
    );
  }

  async create(name: string): Promise<void> {
    const flags = { name, kubeconfig: kubeconfigPathOf(name), image: PINNED.kindNodeImage, wait: '5m' };
    const args = [
      'create',
      'cluster',
      ...Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, value]),
    ];
    await runProgram(this.path, args, this.options);
  }

  async delete(name: string): Promise<void> {
    await runProgram(
      this.path,
      ['delete', 'cluster', '--name', name, '--kubeconfig', kubeconfigPathOf(name)],
      this.options,
    );
    await rm(kubeconfigPathOf(name), { force: true });
  }
}
