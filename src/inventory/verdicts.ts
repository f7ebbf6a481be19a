import { indexBy, present, unique } from '../base/lists.js';
import { parseClusterName } from '../identity/names.js';
import { isKept, isOfOtherRepository, ownersOf, TAG } from '../identity/tags.js';
import { isInstance, isVpc, namesIn, runIdOf, type Claims } from './claims.js';
import type { Inventory } from './inventory.js';
import { isLive, UNSUPPORTED, type Resource } from './resource.js';
import { hasAllTags, selectsCluster, type Scope } from './selector.js';

export interface Rules {
  scope: Scope;
  /** Ours, when it is known. */
  repository?: string;
  ignoreKeep?: boolean;
  now: number;
  /** What else is known of the owners: their Cluster objects, and as `gone` what earlier listings showed. */
  evidence?: Resource[];
  /** Ids that an earlier listing selected through a link that may since have been cut, each with its origin. */
  pinned?: ReadonlyMap<string, Resource>;
  /** Whether a failed listing could be why an id is not in the inventory. */
  couldHide?: (id: string) => boolean;
}

/** What becomes of an owner, in every region and in the management cluster. */
export type OwnerVerdict =
  /** It `follows` when `tags` select its network: nothing goes for being its, and nothing stays for that either. */
  | { fate: 'goes' | 'follows' | 'stays' }
  /** `foreign` is another repository's, and `unknown` may be that or kept. */
  | { fate: 'kept' | 'foreign' | 'unknown'; why: string };

export interface Verdicts {
  /** Whether the scope names it, before anything that spares it. */
  isSelected: (owner: string) => boolean;
  of: (owner: string) => OwnerVerdict;
  /** Whether it has more than stored data left. */
  isAlive: (owner: string) => boolean;
  /** Whether the scope's tags leave it no instance and no VPC. */
  isEmptied: (owner: string) => boolean;
  /** Why nothing at all may go, if so. */
  doubt?: string;
}

/** One verdict for each owner, from all that is known of the account. */
export function judgeOwners(inventories: Inventory[], claims: Claims, rules: Rules): Verdicts {
  const { scope, evidence = [] } = rules;
  const all = [...inventories.flatMap(({ live }) => live), ...evidence];
  const byOwner = indexBy(all, (resource) => claims.of(resource).owners);
  const coreOf = (owners: string[]): Resource[] =>
    owners.flatMap((one) => byOwner.get(one) ?? []).filter(isCore);
  const describedBy = describer(coreOf, claims);
  const foreign = foreignOwners(all, describedBy, rules);
  const kept = rules.ignoreKeep
    ? new Map<string, string>()
    : keptOwners(inventories, claims, describedBy, rules);
  const maybeKept = indexBy(
    rules.ignoreKeep ? [] : all.filter((one) => isLive(one) && isKept(one.tags, rules.now)),
    (resource) => {
      const { guest, described } = claims.of(resource);
      return guest && guest.proof !== 'contradicted' && !isMadeKept(coreOf(described), resource)
        ? [guest.name]
        : [];
    },
  );
  const following = scope.by === 'tags' ? followers(all, byOwner, claims, scope) : new Set<string>();
  const isSelected = (owner: string): boolean =>
    present([owner, claims.runOf(owner)]).some((name) => selectsCluster(scope, name));

  // A keep tag on what names no owner and could not be listed may be for any of them.
  const untraced = all.find(
    ({ id, kind, tags }) =>
      kind === UNSUPPORTED &&
      !rules.ignoreKeep &&
      isKept(tags, rules.now) &&
      namesIn(tags).length === 0 &&
      rules.couldHide?.(id),
  );
  const doubt = untraced && `may be kept, since ${keptUntil(untraced)} and could not be listed`;
  const going: OwnerVerdict = doubt ? { fate: 'unknown', why: doubt } : { fate: 'goes' };

  const judge = (owner: string): OwnerVerdict => {
    // What a run tagged with no repository is kept with what it tagged with one.
    const sameRun =
      runIdOf(owner) &&
      [...kept.keys()].find((other) => runIdOf(other) === runIdOf(owner) && !foreign.has(other));
    const why = kept.get(sameRun || owner);
    const spared = foreign.get(owner) ?? (why === undefined ? undefined : { fate: 'kept' as const, why });
    const [volume] = maybeKept.get(owner) ?? [];
    if (!spared && volume)
      return { fate: 'unknown', why: `may be kept, since ${keptUntil(volume)}, as is only part of its host` };
    return spared ?? (isSelected(owner) ? going : { fate: following.has(owner) ? 'follows' : 'stays' });
  };
  const tagged = all.filter(({ tags }) => hasAllTags(scope, tags));
  const taken = new Set(tagged.flatMap(({ id, neededBy = [] }) => [id, ...neededBy]));
  const verdicts = new Map<string, OwnerVerdict>();
  return {
    isSelected,
    doubt,
    isEmptied: (owner) => (byOwner.get(owner) ?? []).filter(isCore).every(({ id }) => taken.has(id)),
    isAlive: (owner) => (byOwner.get(owner) ?? []).some((one) => isLive(one) && !/^(vol|snap)-/.test(one.id)),
    of(owner) {
      const verdict = verdicts.get(owner) ?? judge(owner);
      verdicts.set(owner, verdict);
      return verdict;
    },
  };
}

const isCore = (resource: Resource): boolean => isInstance(resource) || isVpc(resource);

type DescribedBy = (resource: Resource, key: string) => string[];

/** A host's driver copies the host's tags onto a guest's etcd volume, so there a tag counts for the guest only if it is no such copy. */
const describer =
  (coreOf: (owners: string[]) => Resource[], claims: Claims): DescribedBy =>
  (resource, key) => {
    const { described, owners, borrowers, guest, isJoined } = claims.of(resource);
    const isAlsoOn = (hosts: string[]): boolean =>
      coreOf(hosts).some((one) => one !== resource && one.tags[key] === resource.tags[key]);
    if (guest && guest.proof !== 'contradicted')
      return isAlsoOn(described) ? described : [...described, guest.name];
    // A network that is lent has its owner's tags beside its borrower's.
    return isJoined || (described.some((name) => borrowers.includes(name)) && isAlsoOn(owners))
      ? owners
      : described;
  };

/** A keep tag that a host is made with is on its network and machines. On less, both it and the volume's may be set by hand. */
function isMadeKept(core: Resource[], volume: Resource): boolean {
  const alike = core.filter(({ tags }) => tags[TAG.keep] === volume.tags[TAG.keep]);
  const isOnNetwork = core.some((one) => isVpc(one) && TAG.keep in one.tags);
  return alike.length === core.length || (isOnNetwork && alike.some(isInstance));
}

/** Owners with another repository's tag on any of their resources, and runs that may be either's. */
function foreignOwners(
  all: Resource[],
  describedBy: DescribedBy,
  { repository }: Rules,
): Map<string, OwnerVerdict> {
  const foreign = new Map<string, OwnerVerdict>();
  const [theirs, ours] = [true, false].map((wanted) =>
    all.filter(({ tags }) => TAG.repository in tags && isOfOtherRepository(tags, repository) === wanted),
  );
  const ourRuns = new Set(ours?.map(({ tags }) => tags[TAG.run]));
  for (const resource of theirs ?? []) {
    const { [TAG.repository]: other = '', [TAG.run]: run } = resource.tags;
    const verdict: OwnerVerdict = { fate: 'foreign', why: `it belongs to repository ${other}` };
    for (const owner of describedBy(resource, TAG.repository)) foreign.set(owner, verdict);
    const why = `names no repository, and ${other} has a run ${run ?? ''} too`;
    if (run !== undefined) foreign.set(`(run ${run})`, ourRuns.has(run) ? { fate: 'unknown', why } : verdict);
  }
  return foreign;
}

export const keptUntil = ({ id, tags }: Resource): string =>
  `${id} is tagged ${TAG.keep}=${tags[TAG.keep] ?? ''}`;

/** Owners with a keep tag in force on any of their resources, and their hosts, each with the reason. */
function keptOwners(
  inventories: Inventory[],
  claims: Claims,
  describedBy: DescribedBy,
  { now, repository, evidence = [] }: Rules,
): Map<string, string> {
  const placed = [
    ...inventories.flatMap((inventory) => inventory.live.map((resource) => ({ resource, inventory }))),
    ...evidence.filter(isLive).map((resource) => ({ resource, inventory: undefined })),
  ];
  const ownersOfAll = (resources: Resource[] = []): string[] =>
    resources.flatMap((one) => claims.of(one).owners);
  const isCluster = (owner: string): boolean => runIdOf(owner) === undefined;
  const clustersOfRun = (run: string): string[] =>
    placed.flatMap(({ resource }) => {
      const { [TAG.run]: tagged, [TAG.cluster]: cluster } = resource.tags;
      return claims
        .of(resource)
        .owners.filter(
          (owner) => (owner === cluster && tagged === run) || parseClusterName(owner)?.runId === run,
        );
    });

  const kept = new Map<string, string>();
  for (const { resource, inventory } of placed.filter(({ resource: { tags } }) => isKept(tags, now))) {
    // What names no cluster, such as a root volume, is kept with what it is attached to, or else with its network.
    const attached = inventory?.attachmentsOf(resource) ?? [];
    const networks = [resource, ...attached].flatMap((one) => inventory?.vpcsOf(one) ?? []);
    const described = describedBy(resource, TAG.keep);
    const claimants = [described, ownersOfAll(attached), ownersOfAll(networks)];
    const run = described.map(runIdOf).find(Boolean);
    const owners = claimants.find((names) => (run ? names.some(isCluster) : names.length > 0)) ?? [];
    // With a run's tags and beside none of its clusters, it may be for any of them.
    const isLoose = run && !described.some(isCluster) && !isOfOtherRepository(resource.tags, repository);
    const ofRun = isLoose ? clustersOfRun(run) : [];
    const others = owners.some((owner) => ofRun.includes(owner)) ? [] : ofRun;
    for (const owner of [...described, ...owners, ...others]) kept.set(owner, keptUntil(resource));
  }

  const usedBy = indexBy(kept.size > 0 ? placed : [], ({ resource }) => {
    const { owners, borrowers, guest } = claims.of(resource);
    return present([...owners, ...borrowers, guest?.proof === 'undecided' && guest.name]);
  });
  // A Map's iterator also visits what is added on the way, so hosts of hosts are found too.
  for (const owner of kept.keys()) {
    for (const { resource, inventory } of usedBy.get(owner) ?? []) {
      // An etcd volume lies in no VPC, and may show its host by its attachment alone.
      const places = claims.of(resource).guest
        ? inventory?.attachmentsOf(resource)
        : inventory?.vpcsOf(resource);
      for (const host of [...ownersOf(resource.tags), ...ownersOfAll(places)])
        if (!kept.has(host)) kept.set(host, `it hosts ${owner}, which is kept`);
    }
  }
  return kept;
}

/**
 * `tags` names no cluster, yet a load balancer of a selected VPC's own cluster is not another owner's. Nor is one of a
 * cluster whose every instance is selected and in such a VPC, or of a guest of the VPC's run that has no instance left.
 */
function followers(
  all: Resource[],
  byOwner: Map<string, Resource[]>,
  claims: Claims,
  scope: Scope,
): Set<string> {
  const isOnlyBorrowed = (vpc: Resource): boolean => claims.of(vpc).borrowers.length > 0;
  const vpcs = all.filter((one) => isVpc(one) && hasAllTags(scope, one.tags) && !isOnlyBorrowed(one));
  const [ids, runs] = [
    new Set(vpcs.map(({ id }) => id)),
    new Set(present(vpcs.map(({ tags }) => tags[TAG.run]))),
  ];
  const isInside = (one: Resource): boolean =>
    hasAllTags(scope, one.tags) && (one.vpcIds ?? []).some((id) => ids.has(id));
  const guests = [...byOwner].flatMap(([owner, own]) => {
    const core = own.filter(isCore);
    return (
      core.length > 0
        ? core.every(isInside)
        : runs.has(parseClusterName(owner)?.runId ?? runIdOf(owner) ?? '')
    )
      ? owner
      : [];
  });
  return new Set(unique([...vpcs.flatMap((vpc) => claims.of(vpc).owners), ...guests]));
}
