import { present, unique } from '../base/lists.js';
import { isKept, isOfOtherRepository, ownersOf, STACK_ID_TAG, TAG } from '../identity/tags.js';
import { namesIn, readClaims, runIdOf, type Claim, type Meant } from './claims.js';
import type { Inventory } from './inventory.js';
import { keptUntil } from './kept-owners.js';
import { isGlobal } from './kinds/index.js';
import { LINKS, type Judging } from './links.js';
import {
  isAnother,
  namesToClear,
  tellNamesakesApart,
  whyNeededElsewhere,
  type ToClear,
} from './namesakes.js';
import type { Resource } from './resource.js';
import type { Rules } from './rules.js';
import { hasAllTags, selectsCluster } from './selector.js';
import { isStoredData, judgeOwners } from './verdicts.js';

export type Verdict =
  /** `through` is the resource that shows it to be ours, where its tags do not. With `isByAlias`, they name its cluster as the scope does not. It `follows` the next resource on the way there. */
  | { resource: Resource; fate: 'selected'; through?: Resource; isByAlias?: boolean; follows?: Resource }
  /** What is `disputed` may be ours, and so is a leak. Its reason ends a sentence that starts with its id. */
  | { resource: Resource; fate: 'kept' | 'spared' | 'disputed'; why: string };

export interface Selection {
  /** A verdict on everything that the scope reaches. What has none is somebody else's. */
  verdicts: Map<string, Verdict>;
  ownersOf: (resource: Resource) => string[];
  /** Whether the scope names the cluster and nothing spares it. `on` is where the name was read. */
  takesCluster: (cluster: string, on?: Resource) => boolean;
  /** Why the cluster stays whatever selects it, if it does. */
  whySpared: (cluster: string) => string | undefined;
  namesOf: (owner: string) => string[];
  meant: Meant;
  toClear: ToClear;
  ownKeeps: string[];
}

/** Decides what is ours to delete in each region: first the claims, then a verdict on each owner. docs/selection.md has the rules in words. */
export function selectAll(inventories: Inventory[], rules: Rules): Selection[] {
  const all = unique([...inventories.flatMap(({ live }) => live), ...(rules.evidence ?? [])]);
  const claims = readClaims(all, tellNamesakesApart(all, rules.scope, rules.isByExpiry));
  const owners = judgeOwners(inventories, claims, rules);
  const regional = inventories.map((inventory) => judgeResources({ inventory, claims, owners, rules }));

  // Each inventory has the global resources, and each of those gets one verdict.
  const isListedByOurs = (resource: Resource): boolean =>
    inventories.some((inventory, i) =>
      inventory.makersOf(resource).some(({ id }) => regional[i]?.get(id)?.fate === 'selected'),
    );
  const seenHere = new Set(
    all.flatMap((one) => (rules.elsewhere?.doubt && one.region ? claims.of(one).owners : [])),
  );
  const unclear = new Map<Resource, string[]>();
  const [first] = inventories;
  for (const resource of first?.live.filter(isGlobal) ?? []) {
    const found = present(regional.map((verdicts) => verdicts.get(resource.id)));
    let verdict = found.find(({ fate }) => fate !== 'selected') ?? found[0];
    if (!verdict || !first) continue;
    const names =
      verdict.fate === 'selected'
        ? namesToClear(resource, claims, rules.regions ?? [], isListedByOurs, first)
        : undefined;
    if (names) unclear.set(resource, names);
    const why =
      names &&
      rules.elsewhere &&
      whyNeededElsewhere(
        resource,
        names,
        rules.elsewhere,
        names.some((name) => seenHere.has(name)),
      );
    if (why) verdict = { resource, fate: 'disputed', why };
    for (const verdicts of regional) verdicts.set(resource.id, verdict);
  }
  // What only a global resource shows to be ours stays with it, as a delegation does with its zone.
  for (const verdicts of regional)
    for (const verdict of verdicts.values()) {
      const origin = verdict.fate === 'selected' ? verdict.follows : undefined;
      const ofOrigin = origin && isGlobal(origin) ? verdicts.get(origin.id) : undefined;
      if (ofOrigin && ofOrigin.fate !== 'selected')
        verdicts.set(verdict.resource.id, { ...ofOrigin, resource: verdict.resource });
    }

  return regional.map((verdicts) => ({
    verdicts,
    ownersOf: (resource) => claims.of(resource).owners,
    takesCluster: (cluster, on) =>
      (on ? claims.meant(on, cluster) : [cluster]).every((owner) => owners.of(owner).fate === 'goes'),
    whySpared(cluster) {
      const verdict = owners.of(cluster);
      return 'why' in verdict ? verdict.why : undefined;
    },
    namesOf: claims.namesOf,
    meant: claims.meant,
    toClear: { resources: [...unclear.keys()], names: unique([...unclear.values()].flat()) },
    ownKeeps: owners.ownKeeps,
  }));
}

const ofOther = (resource: Resource, owner: string): Verdict => ({
  resource,
  fate: 'disputed',
  why: isAnother(owner) ? `may belong to ${owner}` : `belongs to ${owner}, which stays`,
});

function judgeResources(judging: Judging): Map<string, Verdict> {
  const { inventory, claims, rules } = judging;
  const verdicts = new Map<string, Verdict>();
  const candidates = inventory.live.filter(({ builtIn }) => !builtIn);
  // What a stack listed is still its own once the stack has gone.
  const gone = (rules.evidence ?? []).filter(({ kind }) => kind === 'stack');
  const formerStacks = new Map(
    gone.flatMap((stack) => inventory.find(stack.members).map((member) => [member, stack])),
  );
  const judged = new Map<Resource, Verdict | undefined>();
  const byClaims = (resource: Resource): Verdict | undefined => {
    if (judged.has(resource)) return judged.get(resource);
    judged.set(resource, undefined);
    const [maker] = inventory.makersOf(resource);
    const former = formerStacks.get(resource);
    const ofMaker = maker ? byClaims(maker) : former && directVerdict(former, judging);
    const verdict =
      ofMaker?.fate === 'selected'
        ? memberVerdict(resource, ofMaker, judging)
        : unlessMadeByOther(directVerdict(resource, judging), ofMaker, judging);
    judged.set(resource, verdict);
    return verdict;
  };
  for (const resource of candidates) {
    const verdict = byClaims(resource);
    // A stamp may name no cluster, so a keep tag that is set later counts through the stamp's origin.
    const origin = verdict?.fate === 'selected' ? rules.pinned?.get(resource.id) : undefined;
    const spared = origin && sparing(origin, judging);
    if (verdict)
      verdicts.set(resource.id, spared && spared.fate !== 'spared' ? { ...spared, resource } : verdict);
  }

  const unjudged = (): Resource[] => candidates.filter(({ id }) => !verdicts.has(id));
  const follow = (resource: Resource, anchors: Verdict[], isAny = false): void => {
    const going = anchors.filter((anchor) => anchor.fate === 'selected');
    const [first] = going;
    const kept = anchors.find(({ fate, resource: { kind } }) => fate === 'kept' && kind === 'vpc');
    if (!yieldsTo(resource, (first ?? kept)?.resource, judging)) return;
    if (first && (isAny || going.length === anchors.length)) {
      const through = first.through ?? first.resource;
      const verdict = sparing(resource, judging) ?? {
        resource,
        fate: 'selected',
        through,
        follows: first.resource,
      };
      verdicts.set(resource.id, unlessMadeByOther(verdict, undefined, judging) ?? verdict);
    } else if (kept) verdicts.set(resource.id, { ...kept, resource });
  };
  const verdictOn = (resource: Resource): Verdict =>
    verdicts.get(resource.id) ?? { resource, fate: 'spared', why: '' };
  for (const { anchorsOf, isAny } of LINKS)
    for (const resource of unjudged()) follow(resource, anchorsOf(resource, judging).map(verdictOn), isAny);

  for (const resource of unjudged()) {
    const origin = rules.pinned?.get(resource.id);
    const { guest, owners: own } = claims.of(resource);
    const isOnOurs = (): boolean =>
      inventory.attachmentsOf(resource).some((one) => verdictOn(one).fate === 'selected');
    if (origin) follow(resource, present([directVerdict(origin, judging)]));
    else if (!rules.ignoreKeep && isKept(resource.tags, rules.now) && isOnOurs())
      verdicts.set(resource.id, { resource, fate: 'kept', why: keptUntil(resource) });
    else if (guest && judging.owners.of(guest.name).fate === 'goes')
      verdicts.set(resource.id, namesakeVerdict(resource, guest));
    else if (
      !isStoredData(resource) &&
      own.length > 0 &&
      own.every((owner) => losesAllMachines(owner, judging))
    )
      verdicts.set(resource.id, {
        resource,
        fate: 'disputed',
        why: `belongs to ${own.join(' and ')}, of which only the machines have the run's tags. Give that as cluster-name`,
      });
  }
  return verdicts;
}

/** A run's cluster of another name in a borrowed VPC cannot be told from a host, so what has only its name is named and left. */
function losesAllMachines(owner: string, { claims, owners }: Judging): boolean {
  const core = claims.coreOf(owner);
  const goesWithRun = (one: Resource): boolean => {
    const { hosts, owners: runs } = claims.of(one);
    return hosts.includes(owner) && runs.every((run) => owners.of(run).fate === 'goes');
  };
  return owners.of(owner).fate === 'stays' && core.length > 0 && core.every(goesWithRun);
}

/** A stack that goes claims what it lists, unless somebody who stays does too. */
function memberVerdict(resource: Resource, maker: Verdict & { fate: 'selected' }, judging: Judging): Verdict {
  const { claims, owners } = judging;
  const spared = sparing(resource, judging, true);
  if (spared) return spared;
  const { owners: own, borrowers } = claims.of(resource);
  const isOther = (name: string): boolean =>
    owners.of(name).fate === 'stays' && !claims.of(maker.resource).owners.includes(name);
  const owner = hasAllTags(judging.rules.scope, resource.tags) ? undefined : own.find(isOther);
  if (owner !== undefined) return ofOther(resource, owner);
  const user = borrowers.find(
    (name) => !['goes', 'follows'].includes(owners.of(name).fate) && owners.isAlive(name),
  );
  if (user !== undefined) return { resource, fate: 'disputed', why: `is shared with ${user}, which stays` };
  return { resource, fate: 'selected', through: maker.through ?? maker.resource };
}

/** What a stack that stays has made stays too, whatever its tags say. So does what a stack that cannot be read may have made. */
function unlessMadeByOther(
  verdict: Verdict | undefined,
  ofMaker: Verdict | undefined,
  { inventory, rules }: Judging,
): Verdict | undefined {
  if (verdict?.fate !== 'selected') return verdict;
  const { resource } = verdict;
  const [maker] = inventory.makersOf(resource);
  if (maker && ofMaker?.fate === 'kept') return { ...ofMaker, resource };
  if (maker && !rules.ignoreKeep && isKept(maker.tags, rules.now))
    return { resource, fate: 'kept', why: keptUntil(maker) };
  if (maker)
    return { resource, fate: 'disputed', why: `belongs to ${maker.id}, which ${maker.obstacle ?? 'stays'}` };
  const stack = resource.tags[STACK_ID_TAG];
  return stack !== undefined && stack !== resource.id && rules.couldHide?.(stack)
    ? { resource, fate: 'disputed', why: `belongs to ${stack}, which could not be read` }
    : verdict;
}

const namesakeVerdict = (resource: Resource, { name, proof }: NonNullable<Claim['guest']>): Verdict =>
  proof === 'contradicted'
    ? { resource, fate: 'spared', why: `its claim is of another ${name}, in another namespace or host` }
    : {
        resource,
        fate: 'disputed',
        why: `has a claim that is named for ${name}, but nothing shows which ${name} that is`,
      };

/** Whether a resource has no direct claim that would set an inferred one aside. */
function yieldsTo(
  resource: Resource,
  anchor: Resource | undefined,
  { claims, owners, rules }: Judging,
): boolean {
  if (!anchor) return false;
  const { owners: own, hosts, guest } = claims.of(resource);
  const isOfAnchorsRun = (owner: string): boolean =>
    runIdOf(owner) !== undefined &&
    runIdOf(owner) === anchor.tags[TAG.run] &&
    owners.of(owner).fate === 'stays';
  // `tags` name no cluster, so a part goes with its whole if both are one cluster's. Its other nodes may want a volume.
  const isOfAnchorsCluster = (owner: string): boolean =>
    rules.scope.by === 'tags' &&
    anchor.kind !== 'vpc' &&
    [...claims.of(anchor).owners, ...claims.of(anchor).hosts].join() === owner &&
    (resource.kind !== 'volume' || owners.isEmptied(owner));
  return (
    [...own, ...hosts].every(
      (owner) =>
        ['goes', 'follows'].includes(owners.of(owner).fate) ||
        isOfAnchorsRun(owner) ||
        isOfAnchorsCluster(owner),
    ) &&
    (guest === undefined || guest.proof === 'proven')
  );
}

/** The verdict on a resource that the scope reaches through its own tags. */
function directVerdict(resource: Resource, judging: Judging): Verdict | undefined {
  const { claims, owners, rules } = judging;
  const { owners: own, hosts, borrowers, described, guest, isJoined } = claims.of(resource);
  // On a guest's volume, the run's tag is a copy of the host's.
  const isTagged =
    hasAllTags(rules.scope, resource.tags) && (rules.scope.by === 'tags' || guest?.proof !== 'proven');
  if (!isTagged && ![...own, ...hosts, ...described].some(owners.isSelected)) return undefined;

  const spared = sparing(resource, judging);
  if (spared) return spared;
  const isStaying = (owner: string): boolean => owners.of(owner).fate === 'stays';
  const isDecided = isTagged || (isJoined === true && !own.every(isStaying));
  const owner = isDecided ? undefined : own.find(isStaying);
  if (owner !== undefined) return ofOther(resource, owner);
  const user = borrowers.find(
    (name) => !['goes', 'follows'].includes(owners.of(name).fate) && owners.isAlive(name),
  );
  if (user !== undefined) return { resource, fate: 'disputed', why: `is shared with ${user}, which stays` };
  const isNamed = isTagged || namesIn(resource.tags).some((name) => selectsCluster(rules.scope, name));
  const anchor = isNamed ? undefined : own.map(owners.anchorOf).find((one) => one && one.id !== resource.id);
  return { resource, fate: 'selected', through: guest?.by ?? anchor, isByAlias: anchor !== undefined };
}

/** Why a resource stays although it is reached, if it does. */
function sparing(
  resource: Resource,
  { inventory, claims, owners, rules }: Judging,
  isMember = false,
): Verdict | undefined {
  const { tags } = resource;
  const stays = (fate: 'kept' | 'spared' | 'disputed', why: string): Verdict => ({ resource, fate, why });
  if (isOfDefaultVpc(resource, inventory)) return stays('spared', 'it is part of the default VPC');

  const { owners: own, borrowers } = claims.of(resource);
  const reasons = (fate: string): string[] =>
    own.map(owners.of).flatMap((verdict) => (verdict.fate === fate && 'why' in verdict ? verdict.why : []));
  const [[foreign], [kept], [unknown = owners.doubt]] = [
    reasons('foreign'),
    reasons('kept'),
    reasons('unknown'),
  ];
  if (foreign !== undefined) return stays('spared', foreign);
  if (own.length === 0 && isOfOtherRepository(tags, rules.repository))
    return stays('spared', `it belongs to repository ${tags[TAG.repository] ?? ''}`);

  const isTaken = (name: string): boolean => owners.isSelected(name) || owners.of(name).fate === 'follows';
  const isIncluded = rules.scope.by === 'tags' && rules.scope.includesShared && hasAllTags(rules.scope, tags);
  if (borrowers.length > 0 && !isMember && !isIncluded && !ownersOf(tags).some(isTaken))
    return stays('spared', `it is shared with ${borrowers.join(', ')}`);
  if (kept !== undefined) return stays('kept', kept);
  if (own.length === 0 && !rules.ignoreKeep && isKept(tags, rules.now))
    return stays('kept', keptUntil(resource));
  const member = inventory.unlistedMembersOf(resource).find((one) => isKept(one.tags, rules.now));
  if (member && !rules.ignoreKeep) return stays('kept', keptUntil(member));
  // `tags` select the nameless parts of a kept cluster's network too.
  const vpcs =
    own.length === 0 ? inventory.vpcsOf(resource).filter((vpc) => hasAllTags(rules.scope, vpc.tags)) : [];
  for (const verdict of vpcs.flatMap((vpc) => claims.of(vpc).owners).map(owners.of))
    if (verdict.fate === 'kept') return stays('kept', verdict.why);
  return unknown === undefined ? undefined : stays('disputed', unknown);
}

function isOfDefaultVpc(resource: Resource, inventory: Inventory): boolean {
  if (resource.kind === 'internet-gateway') return inventory.vpcsOf(resource).some((vpc) => vpc.isDefault);
  if (resource.kind === 'dhcp-options') return inventory.holdersOf(resource).some((vpc) => vpc.isDefault);
  return resource.isDefault === true;
}
