import { indexBy, present } from '../base/lists.js';
import { isOrExtends, isSuitePrefix, parseClusterName } from '../identity/names.js';
import { isKept, isOfOtherRepository, ownersOf, STACK_ID_TAG, TAG } from '../identity/tags.js';
import { namesIn, runIdOf, type Claims, type DescribedBy } from './claims.js';
import type { Inventory } from './inventory.js';
import { kindOfId } from './kinds/index.js';
import { areNamesakes } from './namesakes.js';
import { isInstance, isLive, isVpc, showsSign, UNSUPPORTED, type Resource } from './resource.js';
import type { Rules } from './rules.js';
import { hasAllTags } from './selector.js';

export const keptUntil = ({ id, tags }: Resource): string =>
  `${id} is tagged ${TAG.keep}=${tags[TAG.keep] ?? ''}`;

/** Owners with a keep tag in force on any of their resources, and their hosts. Then those that may be such a host. Each has its reason. */
export function keptOwners(
  inventories: Inventory[],
  claims: Claims,
  describedBy: DescribedBy,
  { now, repository, scope, evidence = [] }: Rules,
): [Map<string, string>, Map<string, string>] {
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
  const clustersOfSuite = (prefix: string): string[] =>
    ownersOfAll(placed.map(({ resource }) => resource)).filter((owner) => isOrExtends(owner, prefix));
  // Beside a namesake, a run's own cluster in a borrowed VPC looks like a host of the run's machines.
  const runsBehind = (owner: string, { region, vpcIds = [] }: Resource): string[] => {
    const core = claims.coreOf(owner);
    const isOfRun = (one: Resource): boolean => claims.of(one).hosts.includes(owner);
    const namesakes = core.filter((one) => !isOfRun(one)).flatMap((one) => one.vpcIds ?? one.id);
    const apart = core.filter((one) => isOfRun(one) && !one.vpcIds?.some((id) => namesakes.includes(id)));
    return vpcIds.some((id) => namesakes.includes(id))
      ? []
      : ownersOfAll(apart.filter((one) => [undefined, one.region].includes(region))).filter(runIdOf);
  };

  const kept = new Map<string, string>();
  for (const { resource, inventory } of placed.filter(({ resource: { tags } }) => isKept(tags, now))) {
    // What names no cluster, such as a root volume, is kept with what it is attached to, or else with its network.
    const attached = inventory ? [...inventory.attachmentsOf(resource), ...inventory.servedBy(resource)] : [];
    const networks = [resource, ...attached].flatMap((one) => inventory?.vpcsOf(one) ?? []);
    const described = describedBy(resource, TAG.keep);
    const stacks = inventory?.find([resource.tags[STACK_ID_TAG]]) ?? [];
    const makers = [
      ...stacks,
      ...[resource, ...attached, ...stacks].flatMap((one) => inventory?.makersOf(one) ?? []),
    ];
    const claimants = [described, ownersOfAll(attached), ownersOfAll(makers), ownersOfAll(networks)];
    const run = described.map(runIdOf).find(Boolean);
    const owners = claimants.find((names) => (run ? names.some(isCluster) : names.length > 0)) ?? [];
    // With a run's tags and beside none of its clusters, it may be for any of them.
    const isLoose = run && !described.some(isCluster) && !isOfOtherRepository(resource.tags, repository);
    const ofRun = isLoose ? clustersOfRun(run) : [];
    const others = owners.some((owner) => ofRun.includes(owner)) ? [] : ofRun;
    const ofSuite = described.filter(isSuitePrefix).flatMap(clustersOfSuite);
    const makingRuns = described.flatMap((owner) => runsBehind(owner, resource));
    // `include-shared` says that what is shared is the cluster's own.
    const isIncluded = scope.by === 'tags' && scope.includesShared && hasAllTags(scope, resource.tags);
    const sharers = isIncluded ? claims.of(resource).borrowers : [];
    for (const owner of [...described, ...owners, ...others, ...ofSuite, ...makingRuns, ...sharers])
      kept.set(owner, keptUntil(resource));
  }

  const usedBy = indexBy(kept.size > 0 ? placed : [], ({ resource }) => {
    const { owners, borrowers, guest } = claims.of(resource);
    return present([...owners, ...borrowers, guest?.proof === 'undecided' && guest.name]);
  });
  const hostsOf = (owner: string): { host: string; isCertain: boolean }[] =>
    (usedBy.get(owner) ?? []).flatMap(({ resource, inventory }) => {
      const { guest, owners } = claims.of(resource);
      // An etcd volume lies in no VPC, and may show its host by its attachment alone.
      const places = guest ? inventory?.attachmentsOf(resource) : inventory?.vpcsOf(resource);
      const isCertain = guest?.name !== owner || guest.proof !== 'undecided';
      const named = ownersOf(resource.tags).flatMap((name) => claims.meant(resource, name));
      return [
        // Of two owners, either may be the other's host.
        ...named.map((host) => ({
          host,
          isCertain: isCertain && !(owners.includes(owner) && owners.includes(host)),
        })),
        ...ownersOfAll(places).map((host) => ({ host, isCertain })),
      ].filter(({ host }) => !areNamesakes(host, owner));
    });
  // A Map's iterator also visits what is added on the way, so hosts of hosts are found too.
  for (const owner of kept.keys())
    for (const { host, isCertain } of hostsOf(owner))
      if (isCertain && !kept.has(host)) kept.set(host, `it hosts ${owner}, which is kept`);
  const maybe = new Map([...kept.keys()].map((owner) => [owner, owner]));
  for (const [owner, guest] of maybe)
    for (const { host } of hostsOf(owner)) if (!maybe.has(host)) maybe.set(host, guest);
  const doubted = [...maybe].filter(([owner]) => !kept.has(owner));
  return [
    kept,
    new Map(doubted.map(([owner, guest]) => [owner, `may be needed by ${guest}, which is kept`])),
  ];
}

/** A keep tag that a host is made with is on its network and machines. On less, both it and the volume's may be set by hand. */
export function isMadeKept(core: Resource[], volume: Resource): boolean {
  const alike = core.filter(({ tags }) => tags[TAG.keep] === volume.tags[TAG.keep]);
  const isOnNetwork = core.some((one) => isVpc(one) && TAG.keep in one.tags);
  // An autoscaler's node may lack all our tags, but one that has them was made with them.
  const isOnOwnNodes = core.every(
    (one) => !isInstance(one) || TAG.keep in one.tags || !(TAG.run in one.tags),
  );
  return alike.length === core.length || (isOnNetwork && isOnOwnNodes && alike.some(isInstance));
}

/** Keep tags on what names no owner and could not be listed. */
export const untracedKeeps = (all: Resource[], { ignoreKeep, now, couldHide }: Rules): Resource[] =>
  all.filter(
    ({ id, kind, tags }) =>
      kind === UNSUPPORTED &&
      !ignoreKeep &&
      isKept(tags, now) &&
      namesIn(tags).length === 0 &&
      couldHide?.(id),
  );

/** Whether such a keep tag may be for the owner of these resources. Of a kind that a policy may leave out, that takes a sign. */
export function mayBeFor(keep: Resource, own: Resource[]): boolean {
  const kind = kindOfId(keep.id);
  return !kind?.isOptional || own.some((one) => showsSign(one, kind.untaggedBy));
}
