import { indexBy } from '../base/lists.js';
import { isKept, isOfOtherRepository, ownersOf, sharersOf, TAG } from '../identity/tags.js';
import type { Inventory } from './inventory.js';
import type { Resource } from './resource.js';
import { homesOf, subjectsOf } from './selector.js';

/**
 * The clusters that one tag of a resource speaks of. A host's driver copies the host's tags onto a
 * hosted cluster's etcd volume, so there a tag counts for the hosted one only if it is no such copy.
 */
function concernedBy({ live }: Inventory, { tags }: Resource, key: string): string[] {
  const [subjects, homes] = [subjectsOf(tags), homesOf(tags)];
  if (homes.every((home) => subjects.includes(home))) return subjects;
  const isCopy = live.some(
    (other) => other.tags[key] === tags[key] && homesOf(other.tags).some((home) => subjects.includes(home)),
  );
  return isCopy ? subjects : [...subjects, ...homes];
}

/** Clusters with another repository's tag on any of their resources, each with that repository. */
export function foreignClusters(inventory: Inventory, repository: string | undefined): Map<string, string> {
  return new Map(
    inventory.live
      .filter(({ tags }) => isOfOtherRepository(tags, repository))
      .flatMap((resource) =>
        concernedBy(inventory, resource, TAG.repository).map((cluster) => [
          cluster,
          resource.tags[TAG.repository] ?? '',
        ]),
      ),
  );
}

/** Clusters with a keep tag in force on any of their resources, and their hosts, each with the reason. */
export function keptClusters(inventory: Inventory, now: number): Map<string, string> {
  const vpcOwnersOf = (resource: Resource): string[] =>
    inventory.vpcsOf(resource).flatMap(({ tags }) => subjectsOf(tags));

  const kept = new Map<string, string>();
  for (const resource of inventory.live.filter(({ tags }) => isKept(tags, now))) {
    const subjects = concernedBy(inventory, resource, TAG.keep);
    for (const cluster of subjects.length > 0 ? subjects : vpcOwnersOf(resource)) {
      kept.set(cluster, keptUntil(resource));
    }
  }

  const usedBy = indexBy(inventory.live, ({ tags }) => [...homesOf(tags), ...sharersOf(tags)]);
  // A Map's iterator also visits what is added on the way, so hosts of hosts are found too.
  for (const cluster of kept.keys()) {
    for (const resource of usedBy.get(cluster) ?? []) {
      for (const host of [...ownersOf(resource.tags), ...vpcOwnersOf(resource)]) {
        if (!kept.has(host)) kept.set(host, `it hosts ${cluster}, which is kept`);
      }
    }
  }
  return kept;
}

export const keptUntil = ({ id, tags }: Resource): string =>
  `${id} is tagged ${TAG.keep}=${tags[TAG.keep] ?? ''}`;
