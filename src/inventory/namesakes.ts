import { indexBy, present, unique } from '../base/lists.js';
import { parseClusterName } from '../identity/names.js';
import { ownersOf, sharersOf, TAG } from '../identity/tags.js';
import { claimIn, runIdOf, type Claims, type Meant } from './claims.js';
import type { Inventory } from './inventory.js';
import { isClusterObject, isCore, isEksCluster, isVpc, type Resource } from './resource.js';
import { hasAllTags, selectsCluster, type Scope } from './selector.js';

/** Whether a name could be anybody's. A run's name is in one account once. */
const isPlain = (name: string): boolean => !parseClusterName(name) && !runIdOf(name);

/** The owner that stands for all other clusters of a name. */
const another = (name: string): string => `another ${name}`;
export const isAnother = (owner: string): boolean => owner.startsWith(another(''));
export const areNamesakes = (a: string, b: string): boolean => a === another(b) || b === another(a);

/** Whether its own tags, and not a name that anybody may use, put it in the scope. */
function showsSelection({ tags }: Resource, scope: Scope, isByExpiry: boolean): boolean {
  const { [TAG.cluster]: cluster = '' } = tags;
  if (isByExpiry)
    return TAG.repository in tags && claimIn(tags).owners.some((owner) => selectsCluster(scope, owner));
  return hasAllTags(scope, tags) || (!isPlain(cluster) && selectsCluster(scope, cluster));
}

/**
 * A run, tags or an expiry select a cluster by its resources, and not by its name. That name then means it only where
 * its VPC or EKS cluster lies. Elsewhere it means another cluster, and where nothing shows which, both.
 */
export function tellNamesakesApart(
  evidence: Resource[],
  scope: Scope,
  isByExpiry = false,
): Meant | undefined {
  const isShown = (one: Resource): boolean => showsSelection(one, scope, isByExpiry);
  const namesOn = (one: Resource): string[] =>
    present(isClusterObject(one) ? [one.tags[TAG.cluster]] : ownersOf(one.tags)).filter(
      (name) => isPlain(name) && (isByExpiry || !selectsCluster(scope, name)),
    );
  const shown = evidence.filter(isShown);
  // A host's network can have a run's tags from a guest.
  const isAnchor = (one: Resource): boolean =>
    isEksCluster(one) || (isVpc(one) && !(TAG.run in one.tags && sharersOf(one.tags).length > 0));
  const anchors = new Map([
    // A cluster can expire that has neither.
    ...indexBy(isByExpiry ? shown.filter(({ tags }) => !(TAG.run in tags)) : [], namesOn),
    ...indexBy(shown.filter(isAnchor), namesOn),
  ]);
  if (anchors.size === 0) return undefined;

  const byId = new Map(evidence.map((one) => [one.id, one]));
  const vpcsOf = (one: Resource): string[] => {
    if (isVpc(one)) return [one.id];
    const near = [...(one.holds ?? []), ...(one.heldBy ?? [])];
    return one.vpcIds?.length ? one.vpcIds : near.flatMap((id) => byId.get(id)?.vpcIds ?? []);
  };
  const placeOf = (all: Resource[]): { vpcs: string[]; regions: string[] } => ({
    vpcs: unique(all.flatMap(vpcsOf)),
    regions: unique(present(all.map(({ region }) => region))),
  });
  const byName = indexBy(evidence, namesOn);
  const places = new Map(
    [...anchors].map(([name, own]) => {
      const named = byName.get(name) ?? [];
      const { vpcs } = placeOf(own);
      const isInside = (one: Resource): boolean => vpcsOf(one).some((id) => vpcs.includes(id));
      const home = placeOf([...own, ...named.filter(isInside)]);
      const isOutside = (one: Resource): boolean =>
        vpcsOf(one).length > 0 && vpcs.length > 0 ? !isInside(one) : !home.regions.includes(one.region ?? '');
      // An EKS cluster that cannot be read may be in any of the VPCs that have its name.
      const isLost = vpcs.length === 0 && placeOf(named).vpcs.length > 1;
      const rivals = named.filter((one) => !isShown(one) && (isLost || (isCore(one) && isOutside(one))));
      // A cluster with no machine shows only by what else it has in another VPC, and that proves less.
      const traces = named.filter((one) => !isShown(one) && vpcsOf(one).length > 0 && isOutside(one));
      const other = { vpcs: placeOf(rivals).vpcs, regions: placeOf([...rivals, ...traces]).regions };
      return [name, { home: { ...home, vpcs }, other, hasRival: rivals.length + traces.length > 0 }];
    }),
  );

  return (resource, name) => {
    const place = places.get(name);
    if (!place || isShown(resource)) return [name];
    const { home, other, hasRival } = place;
    const [vpcs, region = resource.servesRegion] = [vpcsOf(resource), resource.region];
    const [isHome, isOther] = [home, other].map((one) =>
      vpcs.length > 0 && home.vpcs.length > 0
        ? vpcs.some((id) => one.vpcs.includes(id))
        : region === undefined
          ? one === home || hasRival
          : one.regions.includes(region),
    );
    return isHome === isOther ? [name, another(name)] : [isHome ? name : another(name)];
  };
}

/** The selected global resources that another region could need, and the names of their owners. */
export interface ToClear {
  resources: Resource[];
  names: string[];
}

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
  if (isListedByOurs(resource)) return undefined;
  // A profile that holds a role of our own stack's is no namesake's, but another region may still use it.
  if (inventory.find(resource.holds).some(isListedByOurs)) return [];
  const { owners, hosts, borrowers } = claims.of(resource);
  return [...owners, ...hosts, ...borrowers].flatMap(claims.namesOf);
}

/** Why a global resource stays for the sake of another region, as the end of a sentence. */
export function whyNeededElsewhere(
  resource: Resource,
  names: string[],
  { owners, users, doubt }: Elsewhere,
  isSeenHere: boolean,
): string | undefined {
  const user = [resource.id, ...(resource.aliases ?? [])].map((id) => users.get(id)).find(Boolean);
  if (user) return `is used by ${user}`;
  const name = names.find((one) => owners.has(one));
  if (name)
    return `may belong to the ${name} that lives in ${owners.get(name) ?? ''}. To delete both, give that region too`;
  // A run's cluster that is in the searched regions is in no other.
  const unplaced = names.find(isPlain) ?? (isSeenHere ? undefined : names.find(parseClusterName));
  if (doubt && unplaced) return `may belong to a ${unplaced} in another region, since ${doubt}`;
  // IAM lets a profile go while instances run with it.
  return resource.kind === 'instance-profile'
    ? doubt && `may be used in another region, since ${doubt}`
    : undefined;
}
