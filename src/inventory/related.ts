import { isArn } from '../aws/arns.js';
import { indexBy, present, unique } from '../base/lists.js';
import { TAG } from '../identity/tags.js';
import { namesIn } from './claims.js';
import type { Inventory } from './inventory.js';
import { KINDS } from './kinds/index.js';
import type { Listing } from './listing.js';
import type { RegionLister } from './region-lister.js';
import type { Resource } from './resource.js';
import type { Selection } from './selection.js';
import { listUsersInEks } from './users.js';

/** Asks for whatever could join the selection or hold part of it. Returns the owners that any of that names. */
export function listRelated(
  { listing, stacks }: RegionLister,
  globals: Listing | undefined,
  inventory: Inventory,
  { verdicts }: Selection,
): { names: string[]; listed: Promise<unknown> } {
  const all = [...verdicts.values()];
  const reached = all.filter(({ fate }) => fate !== 'spared').map(({ resource }) => resource);
  const reachedByKind = indexBy(reached, ({ kind }) => [kind]);
  const vpcIds = new Set(reachedByKind.get('vpc')?.map(({ id }) => id));
  const isInReachedVpc = (resource: Resource): boolean =>
    inventory.vpcIdsOf(resource).some((id) => vpcIds.has(id));

  const related = KINDS.flatMap((kind) =>
    Object.entries(kind.lookups?.by ?? {}).flatMap(([from, filters]) => {
      // What lies in a reached VPC is listed with that VPC.
      const ids = (reachedByKind.get(from) ?? [])
        .filter((source) => !(kind.lookups?.by?.vpc && isInReachedVpc(source)))
        .map(({ id }) => id);
      return filters.map((filter) => listing.byFilter(kind, filter, ids));
    }),
  );

  const withHolders = (resources: Resource[]): Resource[] =>
    unique([...resources, ...resources.flatMap((resource) => inventory.holdersOf(resource))]);
  const nearby = withHolders(reached);
  // What a keep tag is attached to shows whose it is.
  const kept = withHolders(
    inventory.live.filter(({ tags }) => TAG.keep in tags && namesIn(tags).length === 0),
  );
  const mentioned = [...nearby, ...kept].flatMap(
    ({ vpcIds = [], heldBy = [], neededBy = [], holds = [], needs = [], members = [], partOf, id }) =>
      present([
        ...vpcIds,
        ...heldBy,
        ...neededBy,
        partOf,
        ...holds.filter((held) => /^eipalloc-|^arn:[^:]*:eks:/.test(held)),
        ...(verdicts.has(id) ? [...members, ...needs.filter(isArn)] : []),
      ]),
  );
  const named = [...nearby, ...all.map(({ resource }) => resource), ...inventory.find(unique(mentioned))];
  return {
    names: unique(named.flatMap(({ tags }) => namesIn(tags))),
    listed: Promise.all([
      ...related,
      ...present([listing, globals]).flatMap((one) => [one.byIds(mentioned), one.relationsOf(reached)]),
      stacks.list(listing, [...reached, ...kept]),
      listUsersInEks(listing, reached),
    ]),
  };
}
