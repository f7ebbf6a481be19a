import { SECOND } from '../base/duration.js';
import { messageOf } from '../base/errors.js';
import { Kube } from '../kube/client.js';
import { loadKubeconfig } from '../kube/kubeconfig.js';
import { statusOf } from '../kube/transport.js';
import type { Access } from './cluster.js';

/** Long enough for an API server to restart, short enough to report a vanished cluster promptly. */
const TIME_TO_CONNECT = 20 * SECOND;

export const connectTo = (config: Parameters<typeof Kube.connect>[0], { signal, mayBeDown }: Access): Kube =>
  Kube.connect(config, { signal, ...(mayBeDown && { patienceMs: 0 }) });

export const openKubeconfig = (path: string | undefined, access: Access): Kube | undefined =>
  path === undefined ? undefined : connectTo(loadKubeconfig(path, access.hide), access);

export async function requireAnswer(kube: Kube): Promise<void> {
  try {
    await kube.with({ patienceMs: TIME_TO_CONNECT }).text({ path: '/api' });
  } catch (error) {
    if (statusOf(error) !== 0) throw error;
    const remedy = 'If the cluster was made by an earlier job or attempt, it is gone: re-run all jobs.';
    throw new Error(`${messageOf(error)}. ${remedy}`, { cause: error });
  }
}
