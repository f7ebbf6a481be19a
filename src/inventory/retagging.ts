import type { Aws } from '../aws/client.js';
import {
  CLUSTER_VALUE_KEYS,
  clusterInKey,
  isOfOtherRepository,
  MAKER_KEYS,
  ownersOf,
  sharersOf,
  TAG,
  TAG_PREFIX,
  type Tags,
} from '../identity/tags.js';
import { claimIn, runIdOf } from './claims.js';
import { kindOf } from './kinds/index.js';
import type { Resource } from './resource.js';
import type { Selection } from './selection.js';
import { hasAllTags, selectsCluster, type Scope } from './selector.js';
import type { Rules } from './rules.js';

/** `stamp` adds tags that show whose a resource is, and `unmark` removes those of a cluster that borrowed it. */
export interface Retagging {
  action: 'stamp' | 'unmark';
  resource: Resource;
  tags?: Tags;
  /** What a resource to be stamped was reached from. */
  origin?: Resource;
}

const isReserved = (key: string): boolean => key.startsWith('aws:');

const pick = (tags: Tags, wanted: (key: string, value: string) => boolean): Tags =>
  Object.fromEntries(Object.entries(tags).filter(([key, value]) => wanted(key, value)));

/** The tags still missing that let the same scope find a resource again once its link to `origin` is cut. */
export function stampFor(resource: Resource, origin: Resource, scope: Scope, selection: Selection): Tags {
  const cluster = selection
    .ownersOf(origin)
    .flatMap(selection.namesOf)
    .find((name) => selectsCluster(scope, name) && !runIdOf(name));
  const stamp = {
    ...pick(
      origin.tags,
      (key) => key.startsWith(TAG_PREFIX) && !key.startsWith(TAG.keep) && key !== TAG.newest,
    ),
    ...(cluster !== undefined && { [TAG.cluster]: cluster }),
    ...(scope.by === 'run' && { [TAG.run]: scope.runId }),
    ...(scope.by === 'tags' && pick(scope.tags, (key) => !isReserved(key))),
  };
  return pick(stamp, (key, value) => resource.tags[key] !== value);
}

/** The tags that the selected clusters put on a resource that they only borrowed. */
export function borrowersTags(resource: Resource, rules: Rules, selection: Selection): Tags {
  const { tags } = resource;
  const { scope, repository } = rules;
  const { whySpared } = selection;
  const takesCluster = (name: string): boolean => selection.takesCluster(name, resource);
  const sharers = sharersOf(tags);
  if (
    sharers.length === 0 ||
    scope.by === 'tags' ||
    !kindOf(resource)?.tagging ||
    resource.state === 'deleting'
  )
    return {};

  // A long-lived host's subnet has cluster-e2e tags of its own, and those stay.
  const ourOwn = pick(tags, (key) => key.startsWith(TAG_PREFIX));
  const { described } = claimIn(tags);
  // A run's tags name no cluster. With no borrower that goes, they may be those of one that is spared.
  const mayBeSpared = !(TAG.cluster in tags) && !sharers.some(takesCluster) && sharers.some(whySpared);
  const areOurs =
    !mayBeSpared &&
    (TAG.run in tags || TAG.cluster in tags) &&
    (hasAllTags(scope, tags) || described.every(takesCluster)) &&
    !isOfOtherRepository(tags, repository) &&
    ![...described, ...sharers.filter((name) => selectsCluster(scope, name))].some(whySpared);

  const ours = pick(tags, (key, value) => {
    const cluster = clusterInKey(key);
    if (cluster !== undefined) return value !== 'owned' && takesCluster(cluster);
    if (CLUSTER_VALUE_KEYS.includes(key))
      return takesCluster(value) && !isReserved(key) && !MAKER_KEYS.includes(key);
    return areOurs && key in ourOwn;
  });
  // If what remained would select it, for this cleanup or another run's, then `shared` has to stay.
  const rest = pick(tags, (key) => !(key in ours));
  const isExposed = TAG.run in rest && ownersOf(rest).length + sharersOf(rest).length === 0;
  const isSelected =
    hasAllTags(scope, rest) || claimIn(rest).owners.some((name) => selectsCluster(scope, name));
  return isSelected || isExposed ? {} : ours;
}

export const retag = async (aws: Aws, { action, resource, tags = {} }: Retagging): Promise<unknown> =>
  kindOf(resource)?.tagging?.[action === 'stamp' ? 'add' : 'remove'](aws, [resource], tags);
