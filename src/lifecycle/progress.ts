import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stateFolder, writePrivateFile } from '../base/folders.js';
import type { ClusterAddress } from '../cluster/cluster.js';
import { suitePrefix, type Leg } from '../identity/names.js';
import type { Pin } from '../kube/pin.js';

/** How far a run has got. It holds no secret, since in a workflow it goes from step to step in a file. */
export interface Progress {
  /** The user's commands may run: the account is the right one, and no other job has this one's name. */
  hasBegun: boolean;
  /** The cluster that `after` is to look at, which may be half made. */
  latest: ClusterAddress;
  /** Those that are ready, the host first. Only one that the run made has a pin. */
  clusters: (ClusterAddress & { kubeconfig: string; whyNoDeletion?: string; pin?: Pin })[];
  /** Set once the tests have passed. */
  hasPassed?: boolean;
}

/** Leaves out the provisioner's own settings, which may be secret. */
export const addressIn = <T extends ClusterAddress>({
  provisioner,
  region,
  kubeconfig,
  clusterName,
  managementKubeconfig,
  namespace,
  isBorrowed,
}: T): ClusterAddress & Pick<T, 'kubeconfig'> => ({
  ...{ provisioner, region, kubeconfig, clusterName },
  ...{ managementKubeconfig, namespace, isBorrowed },
});

const pathOf = (leg: Leg): string => join(stateFolder(), `${suitePrefix(leg)}progress.json`);

export const saveProgress = (leg: Leg, progress: Progress): Promise<void> =>
  writePrivateFile(pathOf(leg), JSON.stringify(progress));

export const readProgress = async (leg: Leg): Promise<Progress | undefined> =>
  existsSync(pathOf(leg)) ? (JSON.parse(await readFile(pathOf(leg), 'utf8')) as Progress) : undefined;
