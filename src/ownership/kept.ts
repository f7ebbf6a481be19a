// Which owners a keep tag keeps.
import { indexBy, present, unique } from '../base/lists.js';
import { isOfSameLeg, isSuitePrefix } from '../identity/names.js';
import { isKept, TAG } from '../identity/tags.js';
import { nameOf, runIdOf, type Owner } from './owners.js';
import type { Reach } from './reach.js';
import { isVpc, type Resource } from './resource.js';
import type { Facts } from './target.js';

export interface Keep {
  why: string;
  /** The keep tag may be for another cluster, so what it holds back is a leak. */
  isDoubtful?: boolean;
  /** Where the keep tag is, unless it is on a global resource. */
  region?: string;
}

export const keptUntil = ({ id, tags }: Resource): string =>
  `${id} is tagged ${TAG.keep}=${tags[TAG.keep] ?? ''}`;

export const hasKeep = ({ tags }: Resource, { snapshot, ignoreKeep }: Facts): boolean =>
  !ignoreKeep && isKept(tags, snapshot.takenAt);

/** The clusters with a keep tag on any resource, with their hosts and with what their runs' tests made. */
export function keptOwners(facts: Facts, { proofs, target }: Reach): Map<Owner, Keep[]> {
  const { snapshot, claims, kin } = facts;
  const kept = new Map<Owner, Keep[]>();
  const queue: [Owner, Keep][] = [];
  const keep = (owners: Owner[], given: Keep, isUnclear = false): void => {
    const one = { ...given, isDoubtful: given.isDoubtful === true || isUnclear };
    const saysAsMuch = (other: Keep): boolean =>
      !other.isDoubtful || (one.isDoubtful && other.region === one.region);
    for (const owner of owners.filter((it) => !kept.get(it)?.some(saysAsMuch))) {
      kept.set(owner, [...(kept.get(owner) ?? []), one]);
      queue.push([owner, one]);
    }
  };

  for (const carrier of snapshot.resources.filter((one) => hasKeep(one, facts))) {
    const tag = { why: keptUntil(carrier), region: carrier.region };
    const owners = unique(ownersMeantBy(carrier, facts, proofs.has(carrier)));
    const hasNamesakes = new Set(owners.map(nameOf)).size < owners.length;
    keep(owners, tag, hasNamesakes && owners.every(({ type }) => type === 'plain'));
    const { guests } = claims.of(carrier);
    const ofHost = guests.length > 0 && isHostsKeep(carrier, facts);
    if (ofHost !== true) keep(guests, tag, ofHost === undefined || guests.length > 1);
  }
  const leaning = indexBy(queue.length > 0 ? snapshot.resources : [], (one) => {
    const { owners, sharers, guests } = claims.of(one);
    return [...owners, ...sharers, ...guests];
  });
  for (const [owner, tag] of queue) {
    const isOfTests = (other: Owner): boolean =>
      other.type === 'run' || (isSuitePrefix(nameOf(other)) && isOfSameLeg(nameOf(other), nameOf(owner)));
    const ofTests = kin.ofRun(owner).filter((one) => isOfTests(one) && kin.mayShareRepository(owner, one));
    keep(kin.of(owner), tag);
    // If two repositories claim this owner, the keep tag may be for the run of either.
    keep(ofTests, tag, kin.repositoriesOf(owner).length > 1);
    // A name that selects two clusters does not say which of them the tag is for.
    const namesakes = kin.namesakesOf(owner).filter((one) => target.owners.has(one));
    keep(namesakes, tag, true);
    // With no network or machine it hosts nobody, so a run's tags beside its name may mean the same cluster.
    const bearers = claims.coreOf(owner).length === 0 ? claims.claimedBy(owner) : [];
    keep([...kin.straysOf(owner), ...present(bearers.map((one) => claims.of(one).maker))], tag, true);
    for (const resource of leaning.get(owner) ?? []) {
      const { owners, guests } = claims.of(resource);
      // Of two owners either may be the host, and an etcd claim that is named for `dev` may be any `dev`'s.
      const isUnclear = owners.includes(owner) ? owners.length > 1 : guests.includes(owner);
      const hosts = hostsAt(resource, facts).filter((host) => nameOf(host) !== nameOf(owner));
      keep(hosts, { ...tag, why: `it hosts ${nameOf(owner)}, which is kept` }, isUnclear);
    }
  }
  return kept;
}

/**
 * A volume that is tagged `dev` may be a stray part of a kept `dev` in another region. The log group
 * `/aws/eks/dev/cluster` cannot: it was named for a cluster of its own region, even if that has gone.
 */
export function mayBeFor({ isDoubtful, region }: Keep, resource: Resource, { claims }: Facts): boolean {
  const isOfOtherRegion = unique(present([region, resource.region])).length > 1;
  const hasClusterGone = claims.of(resource).clusters.every((one) => claims.coreOf(one).length === 0);
  return !(isDoubtful && isOfOtherRegion && resource.namedFor !== undefined && hasClusterGone);
}

/** The clusters whose name a resource bears, or in whose network or on whose node it is. */
function hostsAt(resource: Resource, { claims }: Facts): Owner[] {
  const { graph } = claims;
  const { clusters, guests } = claims.of(resource);
  const places = guests.length > 0 ? graph.attachmentsOf(resource) : graph.vpcsOf(resource);
  return [...clusters, ...places.flatMap((place) => claims.of(place).owners)];
}

function ownersMeantBy(carrier: Resource, facts: Facts, isReached: boolean): Owner[] {
  const { claims, kin } = facts;
  const { graph } = claims;
  const { maker, owners, borrower, guests, described } = claims.of(carrier);
  if (borrower) return isLendersKeep(carrier, facts) ? owners : [...owners, borrower];
  if (guests.length > 0) return described;

  if (maker?.type === 'run') {
    // With only a run's tags it is for the cluster that it is with, or else for any of the run's.
    const around = [...graph.attachmentsOf(carrier), ...graph.parentsOf(carrier)];
    const beside = around
      .flatMap((one) => claims.belongsTo(one))
      .filter((one) => runIdOf(one) === maker.runId);
    const isOfSameRepository = (other: Owner): boolean =>
      !maker.repository || kin.repositoriesOf(other).every((one) => one === maker.repository);
    return [maker, ...(beside.length > 0 ? beside : kin.ofRun(maker).filter(isOfSameRepository))];
  }
  const belonging = claims.belongsTo(carrier);
  if (belonging.length > 0 || !isReached) return belonging;
  // Terraform's VPC and roles name no cluster. If they are selected along with one that uses them, they are its own.
  const users = new Set([carrier, ...graph.vpcsOf(carrier)]);
  for (const one of users)
    if (claims.of(one).owners.length === 0) for (const user of graph.usersOf(one)) users.add(user);
  return [...users].flatMap((user) => claims.of(user).owners);
}

/** A borrower's tags are copied onto subnets only, so a keep tag that the VPC has too is the lender's. */
export function isLendersKeep(resource: Resource, { claims }: Facts): boolean {
  return claims.graph
    .vpcsOf(resource)
    .some((vpc) => vpc.tags[TAG.keep] === resource.tags[TAG.keep] && !claims.of(vpc).borrower);
}

/**
 * A host that was made with a keep tag has one on its network and on its nodes, and its driver copies that onto its
 * guests' volumes. Undefined: the host has it only in part, so it may be the guest's.
 */
function isHostsKeep(volume: Resource, { claims }: Facts): boolean | undefined {
  const core = claims.of(volume).described.flatMap((host) => claims.coreOf(host));
  if (!core.some(({ tags }) => TAG.keep in tags)) return false;
  const isOnNetwork = core.filter(isVpc).every(({ tags }) => TAG.keep in tags);
  const isOnNode = core.some((one) => !isVpc(one) && one.tags[TAG.keep] === volume.tags[TAG.keep]);
  return (isOnNetwork && isOnNode) || undefined;
}
