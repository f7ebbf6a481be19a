// Why a resource stays although proof reaches it. docs/selection.md has the same list.
import { present } from '../base/lists.js';
import { isOfOtherRepository, STACK_ID_TAG, TAG } from '../identity/tags.js';
import { hasKeep, keptUntil, mayBeFor, type Keep } from './kept.js';
import { nameOf, runIdOf, type Owner } from './owners.js';
import type { Proof, Reach } from './reach.js';
import { isVpc, UNSUPPORTED, type Resource } from './resource.js';
import type { Facts } from './target.js';

export type VetoName =
  | 'excluded'
  | 'kept'
  | 'young'
  | 'protected'
  | "another's"
  | 'borrowed'
  | 'retained'
  | 'namesake'
  | 'elsewhere'
  | 'unsupported'
  | 'gap'
  | 'in use'
  | 'unproven';

/** The reason of a `keep` is a sentence. That of a `leak` ends a sentence that starts with the resource's id. */
export interface Objection {
  outcome: 'keep' | 'leak';
  why: string;
}

export interface Case extends Facts {
  reach: Reach;
  kept: Map<Owner, Keep[]>;
  areKeepsKnown: boolean;
}

type Veto<Given = Proof> = (resource: Resource, known: Case, proof: Given) => Objection | undefined;

const keep = (why: string): Objection => ({ outcome: 'keep', why });
export const leak = (why: string): Objection => ({ outcome: 'leak', why });

/** These need no proof, so they also excuse what only may be the target's. */
export const EXCUSES: [VetoName, Veto<Proof | undefined>][] = [
  ['excluded', ({ isExcluded }) => (isExcluded ? keep('it is excluded') : undefined)],
  ["another's", ofOtherRepository],
  ['kept', kept],
  ['young', (resource, { reach }) => reach.youth?.objectionTo(resource)],
];

/** The first that holds gives the reason. The rest of `in use` depends on all that stays: see decide.ts. */
export const VETOES: [VetoName, Veto][] = [
  ...EXCUSES,
  ["another's", inOtherAccount],
  ['borrowed', borrowed],
  ['elsewhere', inOtherRegion],
  ['protected', isProtected],
  ['namesake', ofNamesake],
  ["another's", ofSurvivor],
  ['retained', retained],
  ['unsupported', unsupported],
  ['in use', ofUnseenUser],
  ['gap', gap],
];

/** Whose fate it shares. What a run made for itself does not share that of a host whose name it bears. */
function ownersOf(resource: Resource, { claims }: Case, proof?: Proof): Owner[] {
  const { owners, borrower, guests } = claims.of(resource);
  if (!proof && guests.length > 0) return guests;
  const own = proof?.through && claims.graph.isBuiltInto(resource, proof.through) ? [] : owners;
  if (own.length > 0) return own;
  return proof?.through ? [] : present([borrower, ...claims.belongsTo(resource)]);
}

export function ofOtherRepository(resource: Resource, known: Case, proof?: Proof): Objection | undefined {
  const { claims, kin, repository } = known;
  if (repository === undefined) return undefined;
  // On a guest's volume, the repository tag is a copy of the host's.
  if (isOfOtherRepository(resource.tags, repository) && claims.of(resource).guests.length === 0)
    return keep(`it belongs to repository ${resource.tags[TAG.repository] ?? ''}`);
  const all = ownersOf(resource, known, proof).flatMap((owner) => kin.repositoriesOf(owner));
  const other = all.find((one) => one !== repository.toLowerCase());
  if (other === undefined) return undefined;
  return all.includes(repository.toLowerCase())
    ? leak(`may belong to repository ${other}, which has a cluster or a run of the same name`)
    : keep(`it belongs to repository ${other}`);
}

function kept(resource: Resource, known: Case, proof?: Proof): Objection | undefined {
  const keeps = ownersOf(resource, known, proof)
    .flatMap((owner) => known.kept.get(owner) ?? [])
    .filter((one) => mayBeFor(one, resource, known));
  const found = keeps.find(({ isDoubtful }) => !isDoubtful) ?? keeps[0];
  if (found) return found.isDoubtful ? leak(`may be kept, since ${found.why}`) : keep(found.why);
  const isHostsCopy = known.claims.of(resource).guests.length > 0;
  return hasKeep(resource, known) && !isHostsCopy ? keep(keptUntil(resource)) : undefined;
}

/** A management cluster may serve other accounts, and its controllers delete with their own rights. */
function inOtherAccount({ object, role }: Resource, _: Case, { owner }: Proof): Objection | undefined {
  const { doubt } = object ?? {};
  // A run's name is in one cluster only, but anybody may use a tag or a name like `dev`.
  if (!object || role || (!doubt && owner?.type === 'named')) return undefined;
  const why = doubt?.why ?? 'nothing shows which account it is in';
  return doubt && !doubt.isUnknown ? keep(why) : leak(`may be in another account: ${why}`);
}

function borrowed(resource: Resource, { claims, reach }: Case, proof: Proof): Objection | undefined {
  const { maker, clusters, sharers } = claims.of(resource);
  const isShared = sharers.length > 0 || TAG.borrowed in resource.tags;
  const isOwned = maker !== undefined || clusters.some((one) => reach.owners.has(one));
  const isMadeByUs =
    claims.graph.makersOf(resource).length > 0 && sharers.every((one) => reach.owners.has(one));
  if (!isShared || isOwned || proof.isOwn || (isMadeByUs && proof.through)) return undefined;

  const names = sharers.map(nameOf).join(', ') || 'an earlier cluster';
  const vpcs = claims.graph.vpcsOf(resource);
  return vpcs.every((vpc) => reach.proofs.has(vpc)) && !proof.through && !(TAG.borrowed in resource.tags)
    ? leak(`is shared with ${names}, and may be borrowed. If it is not, add include-shared`)
    : keep(`it is shared with ${names}`);
}

function inOtherRegion(resource: Resource, known: Case, { owner }: Proof): Objection | undefined {
  const { snapshot, claims, kin } = known;
  const isSearched = ({ region }: Resource): boolean =>
    region === undefined || snapshot.regions.includes(region);
  if (!isSearched(resource)) {
    const hasNamesakeHere = (one: Owner): boolean =>
      claims.coreOf(one).length > 0 &&
      kin.namesakesOf(one).some((other) => claims.coreOf(other).some(isSearched));
    return owner && hasNamesakeHere(owner)
      ? keep(`it is of another ${nameOf(owner)}, in ${resource.region ?? ''}`)
      : leak(`is in ${resource.region ?? ''}. Give that as region`);
  }
  // A role, a bucket or a zone serves its cluster wherever that lives.
  const owners = resource.isGlobal ? claims.of(resource).owners : [];
  const away = owners.flatMap((one) => claims.coreOf(one)).find((one) => !isSearched(one));
  return (
    away && leak(`may belong to a cluster in ${away.region ?? ''}. To delete both, give that region too`)
  );
}

function isProtected(resource: Resource, { claims }: Case): Objection | undefined {
  if (resource.isDefault) return keep('it is part of the default VPC');
  if (resource.protection) return leak(resource.protection);
  const maker = claims.graph.makersOf(resource).find(({ protection }) => protection);
  return maker && leak(`belongs to ${maker.id}, which ${maker.protection ?? ''}`);
}

/** What has only a name like `dev` to show for itself may be another `dev`'s, or an earlier one's. */
function ofNamesake(resource: Resource, known: Case, proof: Proof): Objection | undefined {
  const { snapshot, claims, reach } = known;
  if (resource.isData && proof.since !== undefined && (resource.createdAt ?? 0) < proof.since)
    return leak('is not known to be as new as the cluster, so an earlier one of that name may have left it');
  const named = claims.of(resource).owners.filter(({ type }) => type === 'plain');
  const [first] = named;
  if (!first || (proof.tags && !proof.through)) return undefined;
  if (named.some((one) => nameOf(one) === nameOf(first) && !reach.owners.has(one) && !proof.through?.members))
    return proof.since === undefined ? undefined : leak(`may belong to another ${nameOf(first)}`);
  return snapshot.silence && resource.isGlobal && !claims.graph.regionOf(resource)
    ? leak(`may belong to a ${nameOf(first)} in another region, since ${snapshot.silence}`)
    : undefined;
}

function ofSurvivor(resource: Resource, known: Case, proof: Proof): Objection | undefined {
  const { claims, reach } = known;
  const maker = claims.graph.makersOf(resource).find((one) => !reach.proofs.has(one));
  if (maker) return leak(`belongs to ${maker.id}, which stays`);
  const [rival] = rivalsFor(resource, known, proof);
  if (rival) return leak(`belongs to ${nameOf(rival)}, which stays`);

  // A queue or the like does not show that its cluster lives, and may be a namesake's.
  const isAlive = (one: Resource): boolean =>
    !one.isData && !reach.proofs.has(one) && (!!one.object || claims.graph.vpcIdsOf(one).length > 0);
  const { sharers, guests } = claims.of(resource);
  const sharer = [...sharers, ...guests].find((one) => claims.claimedBy(one).some(isAlive));
  return sharer && leak(`is shared with ${nameOf(sharer)}, which stays`);
}

/** The owners that claim it and do not end. `tags` name no cluster, so one ends if they leave it nothing to run on. */
function rivalsFor(resource: Resource, known: Case, proof: Proof): Owner[] {
  const { claims, kin, reach } = known;
  const { maker, clusters, guests } = claims.of(resource);
  const ends = (owner: Owner): boolean => reach.owners.has(owner) || (!!proof.tags && reach.isEmptied(owner));
  // What has a run's own tags is the run's, although its host's controllers tagged it too.
  if (maker && ends(maker)) return [];
  // So is what AWS made for that, such as the instances of the run's node group or its EKS cluster's security group.
  const parent = claims.graph.parentsOf(resource).find((one) => one === proof.through && !isVpc(one));
  const isMadeFor = parent && (!resource.isData || claims.graph.isBuiltInto(resource, parent));
  const ofParent = isMadeFor ? claims.claimantsOf(parent) : [];

  // A run may call its cluster `dev`. Once neither name has a network or a machine, nothing shows that `dev` was a host.
  const isLeftover = (cluster: Owner): boolean =>
    !(TAG.retained in resource.tags) &&
    present([cluster, maker]).every((one) => claims.coreOf(one).length === 0);
  const isMakers = (cluster: Owner): boolean => kin.of(cluster).includes(maker as Owner);
  // On a role, `dev` means every `dev` there is, and any of them that is somebody else's may be the host.
  const mayBeHost = (cluster: Owner): boolean =>
    clusters.includes(cluster) && claims.coreOf(cluster).length > 0 && !isMakers(cluster);
  const isOwnName = (cluster: Owner): boolean =>
    guests.length === 0 &&
    (isLeftover(cluster) || isMakers(cluster)) &&
    !kin.namesakesOf(cluster).some(mayBeHost);
  const isSettled = (owner: Owner): boolean =>
    ends(owner) ||
    ofParent.includes(owner) ||
    (owner === maker && clusters.filter(ends).some(isOwnName)) ||
    (owner.type === 'run' && proof.owner !== undefined && owner.runId === runIdOf(proof.owner));
  return claims.claimantsOf(resource).filter((owner) => !isSettled(owner));
}

function retained(resource: Resource, { claims, reach, snapshot }: Case): Objection | undefined {
  const { graph } = claims;
  const { maker } = claims.of(resource);
  if (maker && reach.owners.has(maker) && TAG.run in resource.tags) return undefined;
  const advice = 'Delete it yourself, or exclude it';
  if (resource.isBackup) return leak(`is a backup, whose tags are its source's. ${advice}`);
  // CloudFormation's own tag stays on stored data that a stack has left behind.
  const stackId = resource.isData && snapshot.gaps.length === 0 ? resource.tags[STACK_ID_TAG] : undefined;
  const stack =
    graph.makersOf(resource).find((one) => graph.retains(one, resource))?.id ??
    resource.tags[TAG.retained] ??
    (graph.find(resource, [stackId]).length === 0 ? stackId : undefined);
  return stack === undefined ? undefined : leak(`is retained by ${stack}. ${advice}`);
}

function unsupported(resource: Resource, { claims, reach }: Case): Objection | undefined {
  const goesWith = present([claims.graph.wholeOf(resource), ...claims.graph.makersOf(resource)]);
  return resource.kind === UNSUPPORTED &&
    resource.isExamined &&
    !goesWith.some((one) => reach.proofs.has(one))
    ? leak('is of a kind that cleanup cannot delete (its tags also show for a while after it is deleted)')
    : undefined;
}

/**
 * IAM deletes a role although a Lambda function runs as it, and to read the functions would show their secrets. So a
 * cluster's name is not proof enough for such a role. It takes a run's tags, the tags that were given, or its stack.
 */
function ofUnseenUser(resource: Resource, { claims }: Case, proof: Proof): Objection | undefined {
  const [service] = resource.unseenUsers ?? [];
  const hasGivenTags = proof.tags !== undefined && !proof.through;
  if (!service || claims.of(resource).maker || hasGivenTags || claims.graph.makersOf(resource).length > 0)
    return undefined;
  return leak(`may be in use by ${service}, which cleanup cannot see. Delete it yourself, or exclude it`);
}

/** One exception keeps a throttled service from leaving a run's machines running. */
function gap(resource: Resource, known: Case, { owner, through }: Proof): Objection | undefined {
  const { snapshot, claims } = known;
  if (!resource.isExamined) return leak('could not be read');
  if (snapshot.gaps.length === 0) return undefined;
  const isCertain =
    !through || claims.graph.isBuiltInto(resource, through) || claims.of(resource).owners.length > 0;
  // A stack takes its members along, and one that could not be listed may be stored data or global.
  const takesUnlisted = snapshot.gaps.some(({ action }) =>
    resource.contents?.includes(action?.split(':')[0] ?? ''),
  );
  const isReplaceable = !resource.isData && !resource.isGlobal && !resource.object && !takesUnlisted;
  // A stack passes its own tags on, so one whose member has no run's tags may be somebody else's.
  const stack = claims.of(resource).maker ? undefined : resource.tags[STACK_ID_TAG];
  const served = present([...(resource.serves ?? []), ...(resource.heldBy ?? []), stack]);
  const servesUnlisted = served.some((id) => claims.graph.find(resource, [id]).length === 0);
  return owner?.type === 'named' && isCertain && isReplaceable && !servesUnlisted && known.areKeepsKnown
    ? undefined
    : leak('may be kept or in use, since not everything could be read');
}

/** The Tagging API shows a keep tag on a root volume that could not be listed, but not whose that volume is. */
export const areKeepsKnown = (facts: Facts): boolean =>
  facts.snapshot.isIndexed &&
  !facts.snapshot.resources.some((one) => hasKeep(one, facts) && facts.claims.belongsTo(one).length === 0);
