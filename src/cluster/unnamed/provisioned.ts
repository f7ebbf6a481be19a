// `provision` ends while its cluster lives on. It leaves a note, so that the step that ends the cluster can tag first.
import { readdir, readFile, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { ConnectAws } from '../../aws/client.js';
import { messageOf } from '../../base/errors.js';
import { stateFolder, writePrivateFile } from '../../base/folders.js';
import type { Step } from '../../report/events.js';
import type { Pinned } from './tagging.js';

const SUFFIX = '.provisioned';

const noteOf = (cluster: string): string => join(stateFolder(), `${cluster}${SUFFIX}`);

export const noteProvisioned = (cluster: Pinned & { clusterName: string }): Promise<void> =>
  writePrivateFile(noteOf(cluster.clusterName), JSON.stringify(cluster));

/** For a cluster that has gone. A note that cannot be removed costs only a later warning. */
export const forgetProvisioned = (cluster: string): Promise<void> =>
  rm(noteOf(cluster)).catch(() => undefined);

export interface Ending {
  isSelected: (cluster: string) => boolean;
  /** Absent: any region. */
  regions?: string[];
  exclude?: string[];
}

/** Tags for the selected clusters that `provision` made on this machine, and returns their names. It never throws. */
export async function tagProvisioned(
  { isSelected, regions, exclude }: Ending,
  connectAws: ConnectAws,
  step: Pick<Step, 'signal' | 'hide' | 'warn'>,
): Promise<string[]> {
  const files = await readdir(stateFolder()).catch(() => []);
  const names = files.filter((file) => file.endsWith(SUFFIX)).map((file) => basename(file, SUFFIX));
  const asked: string[] = [];
  for (const name of names.filter(isSelected)) {
    try {
      const cluster = JSON.parse(await readFile(noteOf(name), 'utf8')) as Required<Pinned>;
      if (regions?.includes(cluster.region) === false || exclude?.includes(cluster.region)) continue;
      // Loaded only now, since most cleanups need no Kubernetes client.
      const { tagUnnamed } = await import('./tagging.js');
      const warning = await tagUnnamed([cluster], connectAws, step, exclude);
      if (warning !== undefined) step.warn(warning);
      asked.push(name);
    } catch (error) {
      step.warn(`Could not read ${noteOf(name)}: ${messageOf(error)}`);
    }
  }
  return asked;
}
