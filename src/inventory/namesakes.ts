import { parseClusterName } from '../identity/names.js';
import { runIdOf, type Claims } from './claims.js';
import type { Inventory } from './inventory.js';
import type { Resource } from './resource.js';

/** What lives in the regions that were not asked for. A role, a bucket or a zone may be theirs. */
export interface Elsewhere {
  /** The region of each owner that is alive in one. */
  owners: Map<string, string>;
  /** For each id that something there holds or lists, that thing. */
  users: Map<string, string>;
  /** Why some regions may hold more. */
  doubt?: string;
}

/** The names that could be a cluster's in any region, if nothing but a name shows this global resource to be ours. */
export function namesToClear(
  resource: Resource,
  claims: Claims,
  regions: string[],
  isListedByOurs: (resource: Resource) => boolean,
  inventory: Inventory,
): string[] | undefined {
  if (regions.includes(resource.servesRegion ?? '')) return undefined;
  // A profile that holds a role of our own stack's is no namesake's.
  if ([resource, ...inventory.find(resource.holds)].some(isListedByOurs)) return undefined;
  const { owners, hosts, borrowers } = claims.of(resource);
  return [...owners, ...hosts, ...borrowers].flatMap(claims.namesOf);
}

/** Why a global resource stays for the sake of another region, as the end of a sentence. */
export function whyNeededElsewhere(
  resource: Resource,
  names: string[],
  { owners, users, doubt }: Elsewhere,
): string | undefined {
  const user = [resource.id, ...(resource.aliases ?? [])].map((id) => users.get(id)).find(Boolean);
  if (user) return `is used by ${user}`;
  const name = names.find((one) => owners.has(one));
  if (name)
    return `may belong to the ${name} that lives in ${owners.get(name) ?? ''}. To delete both, give that region too`;
  // A run's name is in one account once.
  const plain = names.find((one) => !parseClusterName(one) && !runIdOf(one));
  return doubt && plain && `may belong to a ${plain} in another region, since ${doubt}`;
}
