// `provision` ends while its cluster lives on. It leaves a note, so that the step that ends the cluster can tag first.
import { existsSync, readdirSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { ConnectAws } from '../../aws/client.js';
import { messageOf } from '../../base/errors.js';
import { stateFolder, writePrivateFile } from '../../base/folders.js';
import type { Step } from '../../report/events.js';
import type { Pinned } from './tagging.js';

const SUFFIX = '.provisioned';

const noteOf = (cluster: string): string => join(stateFolder(), `${cluster}${SUFFIX}`);

const notedNames = (): string[] =>
  (existsSync(stateFolder()) ? readdirSync(stateFolder()) : [])
    .filter((file) => file.endsWith(SUFFIX))
    .map((file) => basename(file, SUFFIX));

export const noteProvisioned = (cluster: Pinned & { clusterName: string }): Promise<void> =>
  writePrivateFile(noteOf(cluster.clusterName), JSON.stringify(cluster));

export const forgetProvisioned = (cluster: string): Promise<void> => rm(noteOf(cluster), { force: true });

export interface Ending {
  isSelected: (cluster: string) => boolean;
  /** Absent: any region. */
  regions?: string[];
  exclude?: string[];
}

/** Tags for the selected clusters that `provision` made on this machine, and returns their names. */
export async function tagProvisioned(
  { isSelected, regions, exclude }: Ending,
  connectAws: ConnectAws,
  step: Pick<Step, 'signal' | 'hide' | 'warn'>,
): Promise<string[]> {
  const tagged: string[] = [];
  try {
    for (const name of notedNames().filter(isSelected)) {
      const cluster = JSON.parse(await readFile(noteOf(name), 'utf8')) as Pinned;
      if (regions?.includes(cluster.region ?? '') === false) continue;
      // Loaded only now, since most cleanups need no Kubernetes client.
      const { tagUnnamed } = await import('./tagging.js');
      const warning = await tagUnnamed([cluster], connectAws, step, exclude);
      if (warning !== undefined) step.warn(warning);
      tagged.push(name);
    }
  } catch (error) {
    // Nothing on this machine may keep a cleanup from AWS.
    step.warn(`Could not read what provision noted of its clusters: ${messageOf(error)}`);
  }
  return tagged;
}
