// One cluster can be several owners: a run's cluster of another name, or the two names that an EKS cluster has.
import { indexBy, present, unique } from '../base/lists.js';
import { isOrExtends, isSuitePrefix } from '../identity/names.js';
import { kubernetesClusterKey, providerClusterKey, TAG } from '../identity/tags.js';
import type { Claims } from './claims.js';
import { nameOf, runIdOf, type Owner } from './owners.js';
import type { Resource } from './resource.js';

export class Kin {
  private readonly anchors: Map<Owner, Resource[]>;
  private readonly links: Map<Owner, Owner[][]>;
  private readonly byRun: Map<string, Owner[]>;
  private readonly byName: Map<string, Owner[]>;

  constructor(private readonly claims: Claims) {
    const { graph, owners } = claims;
    this.byRun = indexBy(owners, (owner) => present([runIdOf(owner)]));
    this.byName = indexBy(owners, (owner) => (owner.type === 'plain' ? [owner.name] : []));
    this.anchors = indexBy(graph.resources, (one) => this.clustersAnchoredBy(one));
    const links = [
      ...unique([...this.anchors.values()].flat()).map((anchor) => claims.claimantsOf(anchor)),
      ...owners.map((owner) => this.withMakerOfMachines(owner)),
    ];
    this.links = indexBy(links, (link) => link);
  }

  /** The networks and control planes that bear this cluster's name as their own. */
  anchorsOf(owner: Owner): Resource[] {
    return this.anchors.get(owner) ?? [];
  }

  /** The owner, and those that are the same cluster. For a suite's prefix, these are all of the suite's clusters. */
  of(owner: Owner): Owner[] {
    const isSame = (other: Owner): boolean =>
      isOrExtends(nameOf(other), nameOf(owner)) ||
      (!isSuitePrefix(nameOf(other)) && isOrExtends(nameOf(owner), nameOf(other)));
    const alike = owner.type === 'named' ? this.ofRun(owner).filter(isSame) : [];
    return unique([owner, ...(this.links.get(owner) ?? []).flat(), ...alike]);
  }

  ofRun(owner: Owner): Owner[] {
    return this.byRun.get(runIdOf(owner) ?? '') ?? [];
  }

  /** The other owners of its plain name. */
  namesakesOf(owner: Owner): Owner[] {
    const all = owner.type === 'plain' ? (this.byName.get(owner.name) ?? []) : [];
    return all.filter((other) => other !== owner);
  }

  /** The namesakes that may be the same cluster, since one of the two has no network or control plane of its own. */
  straysOf(owner: Owner): Owner[] {
    const isAdrift = (one: Owner): boolean => this.anchorsOf(one).length === 0;
    return this.namesakesOf(owner).filter((other) => isAdrift(owner) || isAdrift(other));
  }

  /** The namesakes that something in another VPC of its region bears. */
  neighboursOf(owner: Owner): Owner[] {
    return this.namesakesOf(owner).filter(
      (other) =>
        isInVpc(other) && regionOf(other) === regionOf(owner) && this.claims.claimedBy(other).length > 0,
    );
  }

  /** The repositories that its tags name, in lower case. A run's tag with no repository may be any of that id. */
  repositoriesOf(owner: Owner): string[] {
    const isVague = owner.type === 'run' && owner.repository === undefined;
    const described = (isVague ? this.ofRun(owner) : this.of(owner)).flatMap((one) =>
      this.claims.describing(one),
    );
    return unique(present(described.map(({ tags }) => tags[TAG.repository]?.toLowerCase())));
  }

  /** Two repositories can have runs of the same id. An owner whose tags name no repository may be of any. */
  mayShareRepository(one: Owner, other: Owner): boolean {
    const [first, second] = [this.repositoriesOf(one), this.repositoriesOf(other)];
    return first.length === 0 || second.length === 0 || first.some((name) => second.includes(name));
  }

  /** A VPC that bears two names shows neither to be its own: a borrower may have tagged it `owned`. */
  private clustersAnchoredBy(resource: Resource): Owner[] {
    const { clusters } = this.claims.of(resource);
    const isAnchor = resource.role === 'network' || resource.role === 'control-plane';
    if (isAnchor && (clusters.length === 1 || resource.object)) return clusters;
    if (clusters.length === 2 && this.hasBothNames(resource, clusters)) return clusters;
    return isAnchor ? clusters.filter((one) => nameOf(one) === resource.namedFor) : [];
  }

  /** The AWS provider tags a subnet with its Cluster's name, `dev`, and with EKS's, `default_dev-control-plane`. */
  private hasBothNames({ tags, vpcIds }: Resource, clusters: Owner[]): boolean {
    const [own, inEks] = [providerClusterKey, kubernetesClusterKey].map((key) =>
      clusters.filter((cluster) => tags[key(nameOf(cluster))] === 'owned'),
    );
    const [alias] = inEks ?? [];
    if (!vpcIds || !alias || own?.length !== 1 || inEks?.length !== 1 || own.includes(alias)) return false;
    const planes = this.claims.coreOf(alias).filter(({ role }) => role === 'control-plane');
    return planes.length > 0
      ? planes.every((plane) => plane.tags[providerClusterKey(nameOf(alias))] === 'owned')
      : nameOf(alias).includes(`_${nameOf(own[0] as Owner)}-`);
  }

  /** In a borrowed VPC, only its machines show that a cluster is a run's. A host has some without the run's tags. */
  private withMakerOfMachines(owner: Owner): Owner[] {
    const [maker, ...others] = unique(this.claims.coreOf(owner).map((one) => this.claims.of(one).maker));
    return maker && others.length === 0 ? [owner, maker] : [];
  }
}

const isInVpc = (owner: Owner): boolean => owner.type === 'plain' && owner.vpcId !== undefined;
const regionOf = (owner: Owner): string | undefined => (owner.type === 'plain' ? owner.region : undefined);
