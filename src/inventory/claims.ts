import { indexBy, present, unique } from '../base/lists.js';
import { isOfSameLeg, isSuitePrefix, parseClusterName } from '../identity/names.js';
import {
  CLAIM_NAME_TAG,
  CLAIM_NAMESPACE_TAG,
  clusterOfEtcdClaim,
  ownersOf,
  sharersOf,
  TAG,
  type Tags,
} from '../identity/tags.js';
import { readAliases } from './aliases.js';
import { isCore, isEksCluster, isVpc, type Resource } from './resource.js';

/** Who claims a resource directly. An owner is a cluster's name, or a run for what names no cluster of its own. */
export interface Claim {
  owners: string[];
  /** Clusters whose `owned` tag is set aside, since it is a run's or a guest's. */
  hosts: string[];
  borrowers: string[];
  /** The owners that its keep, expiry and repository tags speak of. */
  described: string[];
  /** Its owners are two names for one thing, so it goes with either. */
  isJoined?: boolean;
  /** For a volume that is named for a hosted cluster's etcd. Unless that is `proven`, the other fields are as if it were not. */
  guest?: { name: string; proof: 'proven' | 'undecided' | 'contradicted'; by?: Resource };
}

/** The clusters that a name may mean on this resource. */
export type Meant = (resource: Resource, name: string) => string[];

export interface Claims {
  of: (resource: Resource) => Claim;
  meant: Meant;
  /** The run, or the name of a run's, with which a cluster is tagged in EKS, or on its VPC and instances. */
  runOf: (cluster: string) => string | undefined;
  /** The name that claims use for a cluster that has several. */
  nameOf: (name: string) => string;
  namesOf: (owner: string) => string[];
  /** What shows a cluster's names to be one. */
  proofOfNames: (owner: string) => Resource | undefined;
  /** Its instances, VPCs and EKS clusters, whoever else they are tagged for. */
  coreOf: (cluster: string) => Resource[];
}

/** Two repositories can have runs of the same id. */
const runOwner = (tags: Tags): string =>
  `(run ${present([tags[TAG.run], tags[TAG.repository]?.toLowerCase()]).join(' of ')})`;

export const runIdOf = (owner: string): string | undefined => /^\(run (.+?)( of .*)?\)$/.exec(owner)?.[1];

/** A run's tags can be on a cluster of any name, and on several. */
const isOfRun = (owner: string): boolean =>
  runIdOf(owner) !== undefined || parseClusterName(owner) !== undefined;

/** What one resource's tags say, with no other evidence. */
export function claimIn(tags: Tags): Claim {
  const [named, borrowers] = [ownersOf(tags), sharersOf(tags)];
  const [cluster, run] = [tags[TAG.cluster], tags[TAG.run]];
  const ofRun = (names: string[]): string[] => names.filter((name) => parseClusterName(name)?.runId === run);
  const ours = [ofRun(named), ofRun(borrowers)].find((names) => names.length > 0) ?? [runOwner(tags)];
  // A suite gives all its clusters the same tags, so their own say which is meant.
  const ofSuite = cluster && isSuitePrefix(cluster) ? named.filter((name) => isOfSameLeg(name, cluster)) : [];
  const described = ofSuite.length > 0 ? ofSuite : cluster ? [cluster] : run ? ours : named;
  // The AWS provider copies a cluster's tags onto the network that it borrows.
  const owners = described.every((name) => borrowers.includes(name) && !named.includes(name))
    ? named
    : described;
  return { owners, hosts: named.filter((name) => !owners.includes(name)), borrowers, described };
}

/** Every cluster and run that the tags mention. */
export function namesIn(tags: Tags): string[] {
  const { owners, hosts, borrowers, described } = claimIn(tags);
  return unique(
    present([...owners, ...hosts, ...borrowers, ...described, clusterOfEtcdClaim(tags[CLAIM_NAME_TAG])]),
  );
}

/** Reads the claims of an account, where one resource can be evidence about another. */
export function readClaims(evidence: Resource[], tellApart?: Meant): Claims {
  const isOfOwnName = (one: Resource): boolean =>
    ownersOf(one.tags).every((name) => tellApart?.(one, name).includes(name));
  const aliases = readAliases(tellApart ? evidence.filter(isOfOwnName) : evidence);
  const aliasesOf = indexBy(aliases.keys(), (alias) => present([aliases.get(alias)?.name]));
  const nameOf = (name: string): string => aliases.get(name)?.name ?? name;
  const meant: Meant = (resource, name) => (tellApart?.(resource, name) ?? [name]).map(nameOf);
  const renamed = (resource: Resource, names: string[]): string[] =>
    unique(names.flatMap((name) => meant(resource, name)));
  const joined = (resource: Resource): Claim => {
    const claim = claimIn(resource.tags);
    if (aliases.size === 0 && !tellApart) return claim;
    const owners = renamed(resource, claim.owners);
    return {
      owners,
      hosts: renamed(resource, claim.hosts).filter((name) => !owners.includes(name)),
      borrowers: renamed(resource, claim.borrowers),
      described: renamed(resource, claim.described),
    };
  };
  const plain = new Map(evidence.map((resource) => [resource, joined(resource)]));
  const plainOf = (resource: Resource): Claim => plain.get(resource) ?? joined(resource);
  const byId = new Map(evidence.map((resource) => [resource.id, resource]));
  const byName = indexBy(evidence, (resource) => {
    const { owners, hosts, borrowers } = plainOf(resource);
    return unique([...owners, ...hosts, ...borrowers]);
  });
  const cores = indexBy(evidence.filter(isCore), (one) => renamed(one, ownersOf(one.tags)));

  const isTaggedBy = (run: string, resource: Resource): boolean => plainOf(resource).owners.includes(run);
  // A host has machines or a network without its guest's tags. A cluster with none is the run's own.
  const isRunsOwn = (cluster: string, run: string): boolean => {
    const core = cores.get(cluster) ?? [];
    // An autoscaler's node may lack the tags. A VPC that is lent may have them from its borrower.
    const vpcIds = core
      .filter((one) => isTaggedBy(run, one))
      .flatMap((one) =>
        isEksCluster(one)
          ? (one.vpcIds ?? [])
          : isVpc(one) && plainOf(one).borrowers.length === 0
            ? one.id
            : [],
      );
    const isInside = (one: Resource): boolean =>
      !isEksCluster(one) &&
      plainOf(one).owners.includes(cluster) &&
      (one.vpcIds ?? [one.id]).some((id) => vpcIds.includes(id));
    return core.every((one) => isTaggedBy(run, one) || isInside(one));
  };

  const runs = new Map<string, string | undefined>();
  const findRun = (cluster: string): string | undefined => {
    const core = cores.get(cluster) ?? [];
    const inEks = core.filter(isEksCluster);
    // Nobody but its run has a cluster of a run's name, wherever that lies.
    const anchors = inEks.length > 0 ? inEks : parseClusterName(cluster) ? core : core.filter(isVpc);
    const [run] = anchors.flatMap((one) =>
      plainOf(one).hosts.includes(cluster) ? plainOf(one).owners.filter(isOfRun) : [],
    );
    const isShown = run !== undefined && core.some((one) => !isVpc(one) && isTaggedBy(run, one));
    return isShown && isRunsOwn(cluster, run) ? run : undefined;
  };
  const runOf = (cluster: string): string | undefined => {
    if (!runs.has(cluster)) runs.set(cluster, findRun(cluster));
    return runs.get(cluster);
  };

  const ownersAt = (ids: string[] = []): string[] => ids.flatMap((id) => ownersOf(byId.get(id)?.tags ?? {}));
  const etcdVolumes = indexBy(evidence, ({ tags }) => present([clusterOfEtcdClaim(tags[CLAIM_NAME_TAG])]));

  /** A name like `dev` can be in any namespace of any host, so the cluster has to be seen in the volume's. */
  const proofOf = (volume: Resource, name: string): NonNullable<Claim['guest']> => {
    if (parseClusterName(name)) return { name, proof: 'proven' };
    const parts = byName.get(name) ?? [];
    const placed = parts.filter((part) => plainOf(part).owners.includes(name) && namespaceOf(part));
    const namespace = volume.tags[CLAIM_NAMESPACE_TAG];
    const by = placed.find((part) => namespaceOf(part) === namespace);
    if (!by && placed.length > 0 && namespace !== undefined) return { name, proof: 'contradicted' };

    const around = ({ tags }: Resource, ids?: string[]): string[] =>
      [...ownersOf(tags), ...ownersAt(ids)].filter((owner) => owner !== name);
    const hosts = around(volume, volume.heldBy);
    const homes = parts.flatMap((part) => around(part, part.vpcIds));
    if (hosts.length === 0) return { name, proof: 'undecided' };
    if (homes.some((home) => hosts.includes(home))) return { name, proof: by ? 'proven' : 'undecided', by };

    const rivals = (etcdVolumes.get(name) ?? [])
      .filter(({ tags }) => tags[CLAIM_NAMESPACE_TAG] === namespace)
      .flatMap((other) => around(other, other.heldBy))
      .filter((host) => !hosts.includes(host));
    if (homes.some((home) => rivals.includes(home))) return { name, proof: 'contradicted' };
    // Many clusters can borrow one VPC, so lying beside a host counts only if nothing points to another.
    const isBeside = hosts
      .flatMap((host) => cores.get(host) ?? [])
      .some(({ vpcIds }) => vpcIds?.some((id) => by?.vpcIds?.includes(id)));
    return isBeside && homes.length + rivals.length === 0
      ? { name, proof: 'proven', by }
      : { name, proof: 'undecided' };
  };

  const resolve = (resource: Resource): Claim => {
    const claim = plainOf(resource);
    const { owners, hosts } = claim;
    const name = clusterOfEtcdClaim(resource.tags[CLAIM_NAME_TAG]);
    if (name !== undefined && !owners.includes(name)) {
      const guest = proofOf(resource, name);
      return guest.proof === 'proven'
        ? { ...claim, guest, owners: [name], hosts: [...owners, ...hosts] }
        : { ...claim, guest };
    }
    // HyperShift tags a guest's endpoint service for the host too, which made the load balancer behind it.
    const behind =
      resource.kind === 'endpoint-service' && owners.length === 2 ? ownersAt(resource.holds) : [];
    const guests = owners.filter((owner) => !behind.includes(owner));
    if (behind.length > 0 && guests.length === 1)
      return { ...claim, owners: guests, hosts: owners.filter((owner) => behind.includes(owner)) };
    const run = owners.find(isOfRun);
    const isOwn = (host: string, of: string): boolean =>
      runIdOf(of) === undefined ? runOf(host) === of : isRunsOwn(host, of);
    if (run === undefined || hosts.length === 0 || !hosts.every((host) => isOwn(host, run))) return claim;
    return { ...claim, owners: [run, ...hosts], hosts: [], isJoined: true };
  };

  const resolved = new Map<Resource, Claim>();
  return {
    meant,
    runOf,
    nameOf,
    namesOf: (owner) => [owner, ...(aliasesOf.get(owner) ?? [])],
    proofOfNames: (owner) => aliases.get(aliasesOf.get(owner)?.[0] ?? '')?.proof,
    coreOf: (cluster) => cores.get(cluster) ?? [],
    of(resource) {
      const claim = resolved.get(resource) ?? resolve(resource);
      resolved.set(resource, claim);
      return claim;
    },
  };
}

/** The AWS provider tags an instance with its Machine, as `namespace/name`. */
const namespaceOf = ({ namespace, tags }: Resource): string | undefined =>
  namespace ?? /^([^/]+)\//.exec(tags.MachineName ?? '')?.[1];

/** The owners that a resource's expiry speaks of. On a guest's volume it is a copy of the host's, and so the guest's only within one run. */
export function expiringWith({ tags }: Resource, { described, guest }: Claim): string[] {
  const isOfSameRun =
    guest !== undefined && TAG.run in tags && parseClusterName(guest.name)?.runId === tags[TAG.run];
  return isOfSameRun ? [...described, guest.name] : described;
}

/** The owners that one of our tags on a resource speaks of. */
export type DescribedBy = (resource: Resource, key: string) => string[];

/** A host's driver copies the host's tags onto a guest's etcd volume, so there a tag counts for the guest only if it is no such copy. */
export const describer =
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
