import { present } from '../base/lists.js';
import { parseClusterName, type Leg } from '../identity/names.js';
import { clusterOfEtcdClaim, CLAIM_NAME_TAG, ownersOf, TAG, type Tags } from '../identity/tags.js';

export type Selector =
  | { by: 'run'; runId: string; name?: string; upToAttempt?: number }
  | { by: 'clusters'; names: string[] }
  | { by: 'tags'; tags: Tags }
  | { by: 'abandoned' };

/** A selector that needs no more judging: `abandoned` has become the names of clusters. */
export type Scope = Exclude<Selector, { by: 'abandoned' }>;

export function describeSelector(selector: Selector): string {
  switch (selector.by) {
    case 'run':
      return present([
        `run ${selector.runId}`,
        selector.name === undefined ? 'every leg' : `leg ${selector.name}`,
        selector.upToAttempt !== undefined && `up to attempt ${selector.upToAttempt}`,
      ]).join(', ');
    case 'clusters':
      return `cluster ${selector.names.join(', ')}`;
    case 'tags':
      return `everything tagged ${Object.entries(selector.tags)
        .map((pair) => pair.join('='))
        .join(' and ')}`;
    case 'abandoned':
      return 'abandoned clusters';
  }
}

function selectsLeg(scope: Scope, leg: Leg | undefined): boolean {
  if (scope.by !== 'run' || leg?.runId !== scope.runId) return false;
  return (scope.name ?? leg.name) === leg.name && leg.attempt <= (scope.upToAttempt ?? Infinity);
}

/** The run's tag says nothing of leg or attempt, so it selects only when the run is not narrowed. */
const wholeRunOf = (scope: Scope): string | undefined =>
  scope.by === 'run' && scope.name === undefined && scope.upToAttempt === undefined ? scope.runId : undefined;

export function selectsCluster(scope: Scope, cluster: string): boolean {
  if (scope.by === 'clusters') return scope.names.includes(cluster);
  const run = wholeRunOf(scope);
  return (
    (run !== undefined && cluster === unnamedClusterOf(run)) || selectsLeg(scope, parseClusterName(cluster))
  );
}

/** Whether a resource's own tags select it, before anything that spares it is considered. */
export function selectsTags(scope: Scope, tags: Tags): boolean {
  if (scope.by === 'tags') {
    const wanted = Object.entries(scope.tags);
    return wanted.length > 0 && wanted.every(([key, value]) => tags[key] === value);
  }
  if (TAG.run in tags && tags[TAG.run] === wholeRunOf(scope)) return true;
  return clustersNamedBy(tags).some((cluster) => selectsCluster(scope, cluster));
}

/** Resources that carry a run's tag and name no cluster are judged and kept together, under this name. */
const unnamedClusterOf = (runId: string): string => `(run ${runId})`;

export const runOfUnnamedCluster = (cluster: string): string | undefined =>
  /^\(run (.+)\)$/.exec(cluster)?.[1];

/** The clusters that a resource's repository, expiry and keep tags speak of. */
export function subjectsOf(tags: Tags): string[] {
  const [cluster, run] = [tags[TAG.cluster], tags[TAG.run]];
  if (cluster) return [cluster];
  const owners = ownersOf(tags);
  return owners.length === 0 && run ? [unnamedClusterOf(run)] : owners;
}

/**
 * The clusters whose fate a resource shares. A hosted control plane's etcd volume is tagged by its
 * host's driver, as the host's: only the name of its claim says whose it is.
 */
export function homesOf(tags: Tags): string[] {
  const hosted = clusterOfEtcdClaim(tags[CLAIM_NAME_TAG]);
  return hosted === undefined ? subjectsOf(tags) : [hosted];
}

export function clustersNamedBy(tags: Tags): string[] {
  return [...new Set([...homesOf(tags), ...subjectsOf(tags), ...ownersOf(tags)])];
}
