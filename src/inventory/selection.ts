import { present } from '../base/lists.js';
import { CLAIM_NAME_TAG, isKept, isOfOtherRepository, ownersOf, TAG } from '../identity/tags.js';
import { readClaims, runIdOf, type Claim, type Claims } from './claims.js';
import type { Inventory } from './inventory.js';
import type { Resource } from './resource.js';
import { hasAllTags } from './selector.js';
import { judgeOwners, keptUntil, type Rules, type Verdicts } from './verdicts.js';

export type Verdict =
  /** `through` is the resource that shows an untagged one to be ours. */
  | { resource: Resource; fate: 'selected'; through?: Resource }
  /** What is `disputed` may be ours, and so is a leak. Its reason ends a sentence that starts with its id. */
  | { resource: Resource; fate: 'kept' | 'spared' | 'disputed'; why: string };

export interface Selection {
  /** A verdict on everything that the scope reaches. What has none is somebody else's. */
  verdicts: Map<string, Verdict>;
  ownersOf: (resource: Resource) => string[];
  /** Whether the scope names the cluster and nothing spares it. */
  takesCluster: (cluster: string) => boolean;
  /** Why the cluster stays whatever selects it, if it does. */
  whySpared: (cluster: string) => string | undefined;
}

interface Judging {
  inventory: Inventory;
  claims: Claims;
  owners: Verdicts;
  rules: Rules;
}

/** Decides what is ours to delete in each region: first the claims, then a verdict on each owner. docs/cleanup.md has the rules in words. */
export function selectAll(inventories: Inventory[], rules: Rules): Selection[] {
  const claims = readClaims([...inventories.flatMap(({ live }) => live), ...(rules.evidence ?? [])]);
  const owners = judgeOwners(inventories, claims, rules);
  return inventories.map((inventory) => ({
    verdicts: judgeResources({ inventory, claims, owners, rules }),
    ownersOf: (resource) => claims.of(resource).owners,
    takesCluster: (cluster) => owners.of(cluster).fate === 'goes',
    whySpared(cluster) {
      const verdict = owners.of(cluster);
      return 'why' in verdict ? verdict.why : undefined;
    },
  }));
}

interface Link {
  /** What a resource with no owner of its own would share the fate of. */
  anchorsOf: (resource: Resource, judging: Judging) => Resource[];
  /** One anchor that goes is enough, where otherwise all have to. */
  isAny?: boolean;
}

const CSI_TAGS = ['ebs.csi.aws.com/cluster', 'CSIVolumeName', CLAIM_NAME_TAG];

/** The inferred claims. A later one can build on an earlier. */
const LINKS: Link[] = [
  // What lies in a VPC. An interface follows its owner, and an owner that could not be listed may be anybody's.
  {
    anchorsOf: (resource, { inventory, rules }) =>
      inventory.ownerOf(resource) || hasUnseenOwner(resource, inventory, rules)
        ? []
        : inventory.vpcsOf(resource),
    // A peering cannot outlive either of its VPCs.
    isAny: true,
  },
  // The instances of an Auto Scaling group or a Spot request.
  {
    anchorsOf: (resource, { inventory }) =>
      resource.kind === 'instance'
        ? inventory.holdersOf(resource).filter((group) => inventory.membersOf(group).includes(resource))
        : [],
  },
  // The Spot request of an instance, which could otherwise launch another.
  {
    anchorsOf: (resource, { inventory }) =>
      resource.kind === 'spot-request' ? inventory.membersOf(resource) : [],
  },
  // An interface that goes with its owner, or would be left in a VPC that goes.
  {
    anchorsOf: (resource, { inventory }) => present([resource.goesWithOwner && inventory.ownerOf(resource)]),
  },
  {
    anchorsOf: (resource, { inventory }) =>
      present([inventory.ownerOf(resource)]).flatMap((owner) => [...inventory.vpcsOf(resource), owner]),
  },
  // One that AWS has yet to remove after its owner.
  {
    anchorsOf: (resource, { inventory, rules }) =>
      resource.managed &&
      resource.partOf &&
      !inventory.ownerOf(resource) &&
      !hasUnseenOwner(resource, inventory, rules)
        ? inventory.find(resource.holds)
        : [],
    isAny: true,
  },
  // A volume that a CSI driver made for an instance. An older one was brought from elsewhere, and an unknown age is
  // not "newer". On a node that a host owns too, the driver is the host's.
  {
    anchorsOf(resource, { inventory, claims, owners }) {
      const isCsi = resource.kind === 'volume' && CSI_TAGS.some((key) => key in resource.tags);
      const instances = isCsi ? inventory.find(resource.heldBy) : [];
      const isItsMaker = (instance: Resource): boolean =>
        (resource.createdAt ?? -Infinity) >= (instance.createdAt ?? Infinity) &&
        claims.of(instance).hosts.every((host) => owners.of(host).fate === 'goes');
      return instances.every(isItsMaker) ? instances : [];
    },
  },
];

const hasUnseenOwner = ({ partOf }: Resource, inventory: Inventory, { couldHide }: Rules): boolean =>
  partOf !== undefined && !inventory.knows(partOf) && couldHide?.(partOf) === true;

function judgeResources(judging: Judging): Map<string, Verdict> {
  const { inventory, claims, rules } = judging;
  const verdicts = new Map<string, Verdict>();
  const candidates = inventory.live.filter(({ builtIn }) => !builtIn);
  for (const resource of candidates) {
    const verdict = directVerdict(resource, judging);
    if (verdict) verdicts.set(resource.id, verdict);
  }

  const unjudged = (): Resource[] => candidates.filter(({ id }) => !verdicts.has(id));
  const follow = (resource: Resource, anchors: Verdict[], isAny = false): void => {
    const going = anchors.filter((anchor) => anchor.fate === 'selected');
    const [first] = going;
    const kept = anchors.find(({ fate, resource: { kind } }) => fate === 'kept' && kind === 'vpc');
    if (!yieldsTo(resource, (first ?? kept)?.resource, judging)) return;
    if (first && (isAny || going.length === anchors.length)) {
      const through = first.through ?? first.resource;
      verdicts.set(resource.id, sparing(resource, judging) ?? { resource, fate: 'selected', through });
    } else if (kept) verdicts.set(resource.id, { ...kept, resource });
  };
  const verdictOn = (resource: Resource): Verdict =>
    verdicts.get(resource.id) ?? { resource, fate: 'spared', why: '' };
  for (const { anchorsOf, isAny } of LINKS)
    for (const resource of unjudged()) follow(resource, anchorsOf(resource, judging).map(verdictOn), isAny);

  for (const resource of unjudged()) {
    const origin = rules.pinned?.get(resource.id);
    const { guest } = claims.of(resource);
    const isOnOurs = (): boolean =>
      inventory.attachmentsOf(resource).some((one) => verdictOn(one).fate === 'selected');
    if (origin) follow(resource, present([directVerdict(origin, judging)]));
    else if (!rules.ignoreKeep && isKept(resource.tags, rules.now) && isOnOurs())
      verdicts.set(resource.id, { resource, fate: 'kept', why: keptUntil(resource) });
    else if (guest && judging.owners.of(guest.name).fate === 'goes')
      verdicts.set(resource.id, namesakeVerdict(resource, guest));
  }
  return verdicts;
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
  if (owner !== undefined) return { resource, fate: 'disputed', why: `belongs to ${owner}, which stays` };
  const user = borrowers.find(
    (name) => !['goes', 'follows'].includes(owners.of(name).fate) && owners.isAlive(name),
  );
  if (user !== undefined) return { resource, fate: 'disputed', why: `is shared with ${user}, which stays` };
  return { resource, fate: 'selected', through: guest?.by };
}

/** Why a resource stays although it is reached, if it does. */
function sparing(resource: Resource, { inventory, claims, owners, rules }: Judging): Verdict | undefined {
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
  if (borrowers.length > 0 && !ownersOf(tags).some(isTaken))
    return stays('spared', `it is shared with ${borrowers.join(', ')}`);
  if (kept !== undefined) return stays('kept', kept);
  if (own.length === 0 && !rules.ignoreKeep && isKept(tags, rules.now))
    return stays('kept', keptUntil(resource));
  return unknown === undefined ? undefined : stays('disputed', unknown);
}

function isOfDefaultVpc(resource: Resource, inventory: Inventory): boolean {
  if (resource.kind === 'internet-gateway') return inventory.vpcsOf(resource).some((vpc) => vpc.isDefault);
  if (resource.kind === 'dhcp-options') return inventory.holdersOf(resource).some((vpc) => vpc.isDefault);
  return resource.isDefault === true;
}
