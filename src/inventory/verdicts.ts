import { indexBy, present, unique } from '../base/lists.js';
import { isOrExtends, isSuitePrefix, parseClusterName } from '../identity/names.js';
import { isKept, isOfOtherRepository, NAMED_FOR, ownersOf, STACK_ID_TAG, TAG } from '../identity/tags.js';
import { liesWith } from './aliases.js';
import { namesIn, runIdOf, type Claims } from './claims.js';
import type { Inventory } from './inventory.js';
import { kindOfId } from './kinds/index.js';
import { areNamesakes, type Elsewhere } from './namesakes.js';
import { isCore, isEksCluster, isInstance, isLive, isVpc, UNSUPPORTED, type Resource } from './resource.js';
import { hasAllTags, selectsCluster, type Scope } from './selector.js';

export interface Rules {
  scope: Scope;
  /** The scope's clusters are the abandoned ones, so nobody has given their names. */
  isByExpiry?: boolean;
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
  /** Etcd volumes whose keep tags an earlier listing showed not to be copies of their hosts'. */
  ownKeeps?: ReadonlySet<string>;
  /** Those that were asked for. */
  regions?: string[];
  /** What lives in the regions that were not asked for. */
  elsewhere?: Elsewhere;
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
  /** What the scope reaches an owner through, if it does not name it as its resources do. */
  anchorOf: (owner: string) => Resource | undefined;
  /** Whether it has more than stored data left. */
  isAlive: (owner: string) => boolean;
  /** Whether the scope's tags leave it no instance and no VPC. */
  isEmptied: (owner: string) => boolean;
  /** Why nothing at all may go, if so. */
  doubt?: string;
  ownKeeps: string[];
}

/** One verdict for each owner, from all that is known of the account. */
export function judgeOwners(inventories: Inventory[], claims: Claims, rules: Rules): Verdicts {
  const { scope, evidence = [] } = rules;
  const all = unique([...inventories.flatMap(({ live }) => live), ...evidence]);
  const byOwner = indexBy(all, (resource) => claims.of(resource).owners);
  const coreOf = (owners: string[]): Resource[] =>
    owners.flatMap((one) => byOwner.get(one) ?? []).filter(isCore);
  const describedBy = describer(coreOf, claims);
  const foreign = foreignOwners(all, describedBy, rules);
  const [kept, maybeHosting] = rules.ignoreKeep
    ? [new Map<string, string>(), new Map<string, string>()]
    : keptOwners(inventories, claims, describedBy, rules);
  const maybeKept = indexBy(
    rules.ignoreKeep ? [] : all.filter((one) => isLive(one) && isKept(one.tags, rules.now)),
    (resource) => {
      const { guest, described } = claims.of(resource);
      const isCopy = (): boolean =>
        !rules.ownKeeps?.has(resource.id) && isMadeKept(coreOf(described), resource);
      return guest && guest.proof !== 'contradicted' && !isCopy() ? [guest.name] : [];
    },
  );
  const following = scope.by === 'tags' ? followers(all, byOwner, claims, rules) : new Set<string>();
  const inEks = new Map(
    all
      .filter(isEksCluster)
      .flatMap((one) => claims.meant(one, one.tags[NAMED_FOR] ?? '').map((name) => [name, one])),
  );
  // `tags` name no cluster, but one whose EKS cluster they select cannot live on.
  const isTaggedInEks = (owner: string): boolean => {
    const cluster = inEks.get(owner);
    return (
      scope.by === 'tags' &&
      cluster !== undefined &&
      hasAllTags(scope, cluster.tags) &&
      liesWith(
        [cluster],
        claims.coreOf(owner).filter((one) => isEksCluster(one) || !hasAllTags(scope, one.tags)),
      )
    );
  };
  const isSelected = (name: string): boolean => {
    const owner = claims.nameOf(name);
    return (
      present([...claims.namesOf(owner), claims.runOf(owner)]).some((one) => selectsCluster(scope, one)) ||
      isTaggedInEks(owner)
    );
  };

  // Deleting around an EKS cluster that has to stay would only wreck it.
  const whyProtected = (owner: string): string | undefined => {
    const clusters = claims
      .coreOf(owner)
      .filter((one) => isEksCluster(one) && isLive(one) && one.kind !== UNSUPPORTED);
    const stack = inventories.flatMap((inventory) =>
      clusters.flatMap((one) => inventory.makersOf(one).slice(-1)),
    )[0];
    const isTaken = stack && (hasAllTags(scope, stack.tags) || claims.of(stack).owners.some(isSelected));
    const obstacle = clusters.find((one) => one.obstacle)?.obstacle;
    if (obstacle) return `belongs to ${owner}, whose EKS cluster ${obstacle}`;
    return stack && (stack.obstacle || !isTaken)
      ? `belongs to ${owner}, whose stack ${stack.id} ${stack.obstacle ?? 'stays'}`
      : undefined;
  };

  // A keep tag on what names no owner and could not be listed may be for any of them.
  const untraced = all.find(
    ({ id, kind, tags }) =>
      kind === UNSUPPORTED &&
      !rules.ignoreKeep &&
      isKept(tags, rules.now) &&
      namesIn(tags).length === 0 &&
      !kindOfId(id)?.isOptional &&
      rules.couldHide?.(id),
  );
  const doubt = untraced && `may be kept, since ${keptUntil(untraced)} and could not be listed`;
  const going: OwnerVerdict = doubt ? { fate: 'unknown', why: doubt } : { fate: 'goes' };

  const judge = (owner: string): OwnerVerdict => {
    // What a run tagged with no repository is kept with what it tagged with one.
    const sameRun =
      runIdOf(owner) &&
      [...kept.keys()].find((other) => runIdOf(other) === runIdOf(owner) && !foreign.has(other));
    // What has only a run's name or a suite's prefix may be of any cluster whose name extends it.
    const extended = parseClusterName(owner) && [...kept.keys()].find((other) => isOrExtends(other, owner));
    const why = kept.get(sameRun || extended || owner) ?? kept.get(claims.runOf(owner) ?? '');
    const spared = foreign.get(owner) ?? (why === undefined ? undefined : { fate: 'kept' as const, why });
    const [volume] = maybeKept.get(owner) ?? [];
    if (!spared && volume)
      return { fate: 'unknown', why: `may be kept, since ${keptUntil(volume)}, as is only part of its host` };
    if (spared) return spared;
    const isTaken = isSelected(owner) || following.has(owner);
    const unknown = maybeHosting.get(owner) ?? (isTaken ? whyProtected(owner) : undefined);
    if (unknown !== undefined) return { fate: 'unknown', why: unknown };
    return isSelected(owner) ? going : { fate: isTaken ? 'follows' : 'stays' };
  };
  const tagged = all.filter(({ tags }) => hasAllTags(scope, tags));
  const taken = new Set(tagged.flatMap(({ id, neededBy = [] }) => [id, ...neededBy]));
  const verdicts = new Map<string, OwnerVerdict>();
  return {
    isSelected,
    doubt,
    ownKeeps: [...maybeKept.values()].flat().map(({ id }) => id),
    anchorOf: (owner) => claims.proofOfNames(owner) ?? inEks.get(owner),
    isEmptied: (owner) => (byOwner.get(owner) ?? []).filter(isCore).every(({ id }) => taken.has(id)),
    isAlive: (owner) => (byOwner.get(owner) ?? []).some((one) => isLive(one) && !isStoredData(one)),
    of(name) {
      const owner = claims.nameOf(name);
      const verdict = verdicts.get(owner) ?? judge(owner);
      verdicts.set(owner, verdict);
      return verdict;
    },
  };
}

/** What outlives a cluster as a rule, and so does not show it to be alive. */
export const isStoredData = ({ id }: Resource): boolean =>
  /^(vol-|snap-|key-|records\/|arn:[^:]*:(logs|s3|ecr|kms|iam):)/.test(id);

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
  // An autoscaler's node may lack all our tags, but one that has them was made with them.
  const isOnOwnNodes = core.every(
    (one) => !isInstance(one) || TAG.keep in one.tags || !(TAG.run in one.tags),
  );
  return alike.length === core.length || (isOnNetwork && isOnOwnNodes && alike.some(isInstance));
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

/** Owners with a keep tag in force on any of their resources, and their hosts. Then those that may be such a host. Each has its reason. */
function keptOwners(
  inventories: Inventory[],
  claims: Claims,
  describedBy: DescribedBy,
  { now, repository, evidence = [] }: Rules,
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
    const attached = inventory?.attachmentsOf(resource) ?? [];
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
    for (const owner of [...described, ...owners, ...others, ...ofSuite, ...makingRuns])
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

/**
 * `tags` names no cluster, yet a load balancer of a selected VPC's own cluster is not another owner's. Nor is one of a
 * cluster whose every instance is selected and in such a VPC, or of a guest of the VPC's run that has no instance left.
 */
function followers(
  all: Resource[],
  byOwner: Map<string, Resource[]>,
  claims: Claims,
  { scope, couldHide }: Rules,
): Set<string> {
  const includesShared = scope.by === 'tags' && scope.includesShared === true;
  const isOnlyBorrowed = (vpc: Resource): boolean => !includesShared && claims.of(vpc).borrowers.length > 0;
  const vpcs = all.filter((one) => isVpc(one) && hasAllTags(scope, one.tags) && !isOnlyBorrowed(one));
  // A borrower that has no machine, network or EKS cluster left has ended.
  const ended = vpcs
    .flatMap((vpc) => claims.of(vpc).borrowers)
    .filter(
      (name) =>
        claims.coreOf(name).length === 0 &&
        !couldHide?.('i-0') &&
        !couldHide?.(`arn:aws:eks:::cluster/${name}`),
    );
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
  return new Set(unique([...vpcs.flatMap((vpc) => claims.of(vpc).owners), ...guests, ...ended]));
}
