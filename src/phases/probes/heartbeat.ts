import { SECOND } from '../../base/duration.js';
import { pending, waitFor, withEnd, type Pending } from '../../base/wait.js';
import type { Kube } from '../../kube/client.js';
import { LEASES, leaseTime, manifest } from '../../kube/objects.js';
import type { Step } from '../../report/events.js';

const NAME = 'heartbeat';
const BEAT_EVERY = 2 * SECOND;
const DEAD_AFTER = 15 * SECOND;

/** During `work`, tells other runs on the same cluster that this probe's owner is alive. */
export function withHeartbeat<T>(kube: Kube, namespace: string, work: () => Promise<T>): Promise<T> {
  return withEnd(undefined, (signal) => {
    const beat = (): Promise<unknown> =>
      kube
        .with({ signal })
        .apply(manifest(LEASES, { name: NAME, namespace }, { spec: { renewTime: leaseTime() } }));
    // A beat that fails is made up for by the next.
    const again = (): Promise<Pending> => Promise.allSettled([beat()]).then(() => pending(''));
    waitFor('', again, { signal }, { intervalMs: BEAT_EVERY }).catch(() => undefined);
    return work();
  });
}

/** It watches for a beat, since the other run's clock may differ from ours. */
export async function isAlive(kube: Kube, namespace: string, step: Step): Promise<boolean> {
  const lastBeat = async (): Promise<string | undefined> =>
    (await kube.get(LEASES, { name: NAME, namespace }))?.spec?.renewTime;
  const [first, since] = [await lastBeat(), Date.now()];
  const check = async (): Promise<boolean | Pending> => {
    if ((await lastBeat()) !== first) return true;
    return Date.now() - since > DEAD_AFTER ? false : pending('it has given no sign');
  };
  return waitFor(`the owner of ${namespace}`, check, step, { intervalMs: SECOND });
}
