import { SECOND } from '../base/duration.js';
import { Interruption } from '../base/errors.js';
import { pending, waitFor, withEnd } from '../base/wait.js';
import { readRecord } from '../provisioners/cluster-api/record.js';
import { groupOf } from '../kube/objects.js';
import type { Context } from '../report/events.js';
import { haveNoNetwork } from './matching.js';
import { readClusterApiObjects, readState, type Evidence } from './evidence.js';
import { openClusters, refOf, type ClusterAddress } from './diagnose-cluster.js';
import { SIGNATURES, type Signature } from './signatures.js';

const FATAL = SIGNATURES.filter(({ isFatal }) => isFatal);
/** It takes two sightings in a row, since a new role or profile needs a moment to reach all of AWS. */
const LOOK_EVERY = 5 * SECOND;
/** A Helm add-on, or any kind from outside Kubernetes and Cluster API. */
const INSTALLERS = /HelmChartProxy$|^\S+(?<!k8s\.io) /;

/** Runs `work` with a signal that also aborts on a fault that cannot pass by itself. */
export function failingFast<T>(
  subject: ClusterAddress,
  context: Context,
  work: (context: Context) => Promise<T>,
): Promise<T> {
  return withEnd(context.signal, (signal, end) => {
    let firstSeen = new Map<string, number>();
    const look = async (): Promise<unknown> => {
      const known = await readQuickly(subject, { ...context, signal }).catch(() => undefined);
      const seen = FATAL.filter(({ find }) => known && find(known).length > 0);
      const lasted = ({ id, patienceMs }: Signature): boolean =>
        Date.now() - (firstSeen.get(id) ?? Infinity) >= ((known && patienceMs?.(known)) ?? 0);
      if (seen.some(lasted)) end(new Interruption('gave up'));
      firstSeen = new Map(seen.map(({ id }) => [id, firstSeen.get(id) ?? Date.now()]));
      return pending('');
    };
    waitFor('a fatal fault', look, { signal }, { intervalMs: LOOK_EVERY }).catch(() => undefined);
    return work({ ...context, signal });
  });
}

async function readQuickly(subject: ClusterAddress, context: Context): Promise<Evidence> {
  const ref = refOf(subject);
  const { management, guest } = await openClusters(subject, context);
  const [objects = [], ...evidence] = await Promise.all([
    management && ref && readClusterApiObjects(management, ref),
    management && readState(management, 'quick'),
    guest && readState(guest, 'quick'),
  ]);
  const known = { failure: '', ref, objects, management: evidence[0], guest: evidence[1], inAws: [] };
  if (!guest || !haveNoNetwork(known.guest?.nodes ?? [])) return known;

  // Of a cluster with no record, nobody here knows what else is at work.
  const applied = management && ref && (await readRecord(management, ref))?.objects;
  const hasInstaller = applied?.some((kind) => INSTALLERS.test(`${groupOf(kind)} ${kind.kind}`)) ?? true;
  return { ...known, hasInstaller, guest: await readState(guest, 'all') };
}
