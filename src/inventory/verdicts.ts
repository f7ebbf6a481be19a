import { indexBy, present, unique } from '../base/lists.js';
import { isOrExtends, parseClusterName } from '../identity/names.js';
import { isKept, isOfOtherRepository, NAMED_FOR, TAG } from '../identity/tags.js';
import { liesWith } from './aliases.js';
import { describer, runIdOf, type Claims, type DescribedBy } from './claims.js';
import type { Inventory } from './inventory.js';
import { isMadeKept, keptOwners, keptUntil, mayBeFor, untracedKeeps } from './kept-owners.js';
import { isCore, isEksCluster, isLive, isVpc, UNSUPPORTED, type Resource } from './resource.js';
import type { Rules } from './rules.js';
import { hasAllTags, selectsCluster } from './selector.js';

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
  const foreign = foreignOwners(all, claims, describedBy, rules);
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

  const untraced = untracedKeeps(all, rules);
  const doubtAbout = (own: Resource[]): string | undefined => {
    const keep = untraced.find((one) => mayBeFor(one, own));
    return keep && `may be kept, since ${keptUntil(keep)} and could not be listed`;
  };
  // A run's or a suite's tags may be all that a part of such a cluster has.
  const partsOf = (owner: string): Resource[] =>
    untraced.length === 0
      ? []
      : [...byOwner].flatMap(([other, own]) =>
          other === owner || claims.runOf(other) === owner || isOrExtends(other, owner) ? own : [],
        );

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
    if (!isSelected(owner)) return { fate: isTaken ? 'follows' : 'stays' };
    const doubt = doubtAbout(partsOf(owner));
    return doubt ? { fate: 'unknown', why: doubt } : { fate: 'goes' };
  };
  const tagged = all.filter(({ tags }) => hasAllTags(scope, tags));
  const taken = new Set(tagged.flatMap(({ id, neededBy = [] }) => [id, ...neededBy]));
  const verdicts = new Map<string, OwnerVerdict>();
  return {
    isSelected,
    doubt: doubtAbout([]),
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

/** Owners with another repository's tag on any of their resources, and runs that may be either's. */
function foreignOwners(
  all: Resource[],
  claims: Claims,
  describedBy: DescribedBy,
  { repository }: Rules,
): Map<string, OwnerVerdict> {
  const foreign = new Map<string, OwnerVerdict>();
  const [theirs, ours] = [true, false].map((wanted) =>
    all.filter(({ tags }) => TAG.repository in tags && isOfOtherRepository(tags, repository) === wanted),
  );
  const isTheirs = new Set(theirs);
  const ourOwners = new Set(ours?.flatMap((one) => describedBy(one, TAG.repository)));
  const ourRuns = new Set(ours?.map(({ tags }) => tags[TAG.run]));
  for (const resource of theirs ?? []) {
    const { [TAG.repository]: other = '', [TAG.run]: run } = resource.tags;
    const verdict: OwnerVerdict = { fate: 'foreign', why: `it belongs to repository ${other}` };
    for (const owner of describedBy(resource, TAG.repository)) foreign.set(owner, verdict);
    // In a borrowed VPC, a cluster of any name has only its machines to show whose it is.
    for (const host of isCore(resource) ? claims.of(resource).hosts : [])
      if (!ourOwners.has(host) && claims.coreOf(host).every((one) => isTheirs.has(one)))
        foreign.set(host, verdict);
    const why = `names no repository, and ${other} has a run ${run ?? ''} too`;
    if (run !== undefined) foreign.set(`(run ${run})`, ourRuns.has(run) ? { fate: 'unknown', why } : verdict);
  }
  return foreign;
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
