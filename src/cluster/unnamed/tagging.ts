// A cluster's controllers can make things in AWS that do not name it. Only the cluster itself knows whose those are,
// and a cleanup may have no way to ask it. So the run asks, and tags them.
import type { ConnectAws } from '../../aws/client.js';
import { SECOND } from '../../base/duration.js';
import { messageOf } from '../../base/errors.js';
import { pending, waitFor, withDeadline, withEnd } from '../../base/wait.js';
import { namesToExclude } from '../../inventory/exclusions.js';
import { listKind, serviceOf } from '../../inventory/kind.js';
import { Kube } from '../../kube/client.js';
import { SERVICES, VOLUMES } from '../../kube/objects.js';
import { loadPinned, type Pin } from '../../kube/pin.js';
import { hiding, type Context, type Step } from '../../report/events.js';
import { tagLoadBalancers } from './load-balancers.js';
import { tagVolumes } from './volumes.js';

const EVERY = 30 * SECOND;
const TIME_TO_TAG = 15 * SECOND;
/** GitHub's runner kills a cancelled action after 7.5 seconds. */
const TIME_AFTER_CANCEL = 2 * SECOND;

export interface Pinned {
  clusterName?: string;
  region?: string;
  kubeconfig: string;
  /** Only a cluster that the run made has one, and no other is asked. */
  pin?: Pin;
}

type Asking = Pick<Step, 'signal' | 'hide'>;

async function tagAll(
  clusters: Pinned[],
  connectAws: ConnectAws,
  { signal, hide }: Asking,
  exclude: string[] = [],
): Promise<void> {
  const list: typeof listKind = async (kind, aws, filter) =>
    (exclude.includes(serviceOf(kind)) ? [] : await listKind(kind, aws, filter)).filter(
      (one) => !namesToExclude(one).some((name) => exclude.includes(name)),
    );
  const outcomes = await Promise.allSettled(
    clusters.map(async ({ clusterName, region, kubeconfig, pin }) => {
      if (!pin || clusterName === undefined || region === undefined) return;
      const kube = Kube.connect(await loadPinned(kubeconfig, pin, hide), {
        signal,
        patienceMs: SECOND,
      });
      const aws = connectAws({ region, signal });
      await tagVolumes(await kube.list({ api: VOLUMES }), clusterName, aws, list);
      if (clusterName.endsWith('-hosted'))
        await tagLoadBalancers(await kube.list({ api: SERVICES }), clusterName, aws, list);
    }),
  );
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

/** Tags once, even after a cancel. Returns a warning if it could not. */
export function tagUnnamed(
  clusters: Pinned[],
  connectAws: ConnectAws,
  { signal, hide }: Asking,
  exclude?: string[],
): Promise<string | undefined> {
  const [parent, ms] = signal.aborted ? [undefined, TIME_AFTER_CANCEL] : [signal, TIME_TO_TAG];
  return withDeadline(parent, ms, (own) => tagAll(clusters, connectAws, { signal: own, hide }, exclude)).then(
    () => undefined,
    (error: unknown) =>
      `A volume or load balancer that does not name its cluster may be left: ${messageOf(error)}`,
  );
}

/** Tags again and again while `work` runs, in case of a kill, and once more when it ends. */
export async function taggingUnnamed(
  progress: { clusters: Pinned[] },
  connectAws: ConnectAws,
  context: Context,
  work: () => Promise<void>,
): Promise<void> {
  const hide = hiding(context);
  try {
    await withEnd(context.signal, (signal) => {
      const again = (): Promise<unknown> =>
        tagAll(progress.clusters, connectAws, { signal, hide }).then(
          () => pending(''),
          () => pending(''),
        );
      waitFor('the end', again, { signal }, { intervalMs: EVERY }).catch(() => undefined);
      return work();
    });
  } finally {
    const text = await tagUnnamed(progress.clusters, connectAws, { ...context, hide });
    if (text !== undefined) context.report({ type: 'warning', text });
  }
}
