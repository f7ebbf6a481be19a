import { present } from '../base/lists.js';
import { eksCluster } from './kinds/eks/cluster.js';
import { KINDS } from './kinds/index.js';
import type { Listing } from './listing.js';
import type { RegionLister } from './region-lister.js';
import { isEksCluster, type Resource } from './resource.js';

/** IAM does not know who uses a role or a profile, so each region is asked for what may use these global resources. */
export async function listUsers({ listing, stacks }: RegionLister, globals: Resource[]): Promise<void> {
  const idsOf = (kind: string): string[] => globals.filter((one) => one.kind === kind).map(({ id }) => id);
  const byFilters = KINDS.flatMap((kind) =>
    Object.entries(kind.lookups?.by ?? {}).flatMap(([from, filters]) =>
      filters.map((filter) => listing.byFilter(kind, filter, idsOf(from))),
    ),
  );
  await Promise.all([...byFilters, stacks.list(listing, globals), listUsersInEks(listing, globals)]);
}

/** A Fargate profile, or a node group with no node, shows its role to nobody but EKS. */
export async function listUsersInEks(listing: Listing, resources: Resource[]): Promise<void> {
  if (!resources.some(({ kind }) => kind === 'role')) return;
  await listing.every(eksCluster);
  await listing.relationsOf(listing.resources.filter(isEksCluster));
  await listing.byIds(present(listing.resources.filter(isEksCluster).flatMap(({ heldBy }) => heldBy)));
}
