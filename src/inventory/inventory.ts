import { indexBy, present, unique } from '../base/lists.js';
import { STACK_ID_TAG } from '../identity/tags.js';
import { isEksCluster, isLive, UNSUPPORTED, type Resource } from './resource.js';

/** The resources of one listing, with their relations readable from both ends. */
export class Inventory {
  readonly live: Resource[];
  private readonly byId: Map<string, Resource>;
  private readonly byVpc: Map<string, Resource[]>;
  private readonly byHeld: Map<string, Resource[]>;
  private readonly byHolder: Map<string, Resource[]>;
  private readonly byNeeder: Map<string, Resource[]>;
  private readonly byMember: Map<string, Resource[]>;
  private readonly byStackTag: Map<string, Resource[]>;

  constructor(readonly all: Resource[]) {
    this.live = all.filter(isLive);
    this.byId = new Map(
      all.flatMap((resource) => [...(resource.aliases ?? []), resource.id].map((id) => [id, resource])),
    );
    const known = (ids: (string | undefined)[] = []): string[] =>
      unique(present(ids).map((id) => this.byId.get(id)?.id ?? id));
    this.byVpc = indexBy(this.live, (resource) => this.vpcIdsOf(resource));
    this.byHeld = indexBy(this.live, ({ holds }) => known(holds));
    this.byHolder = indexBy(this.live, ({ heldBy = [], partOf }) => known([...heldBy, partOf]));
    this.byNeeder = indexBy(this.live, ({ neededBy }) => known(neededBy));
    this.byMember = indexBy(this.live, ({ members }) => known(members));
    this.byStackTag = indexBy(this.live, ({ kind, tags }) =>
      kind === UNSUPPORTED ? known([tags[STACK_ID_TAG]]) : [],
    );
  }

  /** Whether the listing has it at all, even as gone. */
  knows(id: string): boolean {
    return this.byId.has(id);
  }

  find(ids: readonly (string | undefined)[] = []): Resource[] {
    return present(ids.map((id) => this.byId.get(id ?? ''))).filter(isLive);
  }

  /** An Auto Scaling group or a Spot request names no VPC, only subnets. */
  vpcIdsOf({ vpcIds, holds }: Resource): string[] {
    const subnets = (): Resource[] => this.find(holds).filter(({ kind }) => kind === 'subnet');
    return vpcIds ?? unique(subnets().flatMap((subnet) => subnet.vpcIds ?? []));
  }

  vpcsOf(resource: Resource): Resource[] {
    return this.find(this.vpcIdsOf(resource));
  }

  inside(vpcId: string): Resource[] {
    return this.byVpc.get(vpcId) ?? [];
  }

  ownerOf({ partOf }: Resource): Resource | undefined {
    return this.find([partOf])[0];
  }

  /** The node group or stack that lists it, then the one that lists that, and so on. */
  makersOf(resource: Resource): Resource[] {
    const makers = new Set(this.byMember.get(resource.id));
    for (const { id } of makers) for (const maker of this.byMember.get(id) ?? []) makers.add(maker);
    return [...makers];
  }

  /** What a stack would delete of the kinds that are known by their tags alone, such as a database. */
  unlistedMembersOf({ id }: Resource): Resource[] {
    return this.byStackTag.get(id) ?? [];
  }

  /** The instances of an Auto Scaling group or a Spot request. */
  instancesOf({ neededBy }: Resource): Resource[] {
    return this.find(neededBy).filter(({ kind }) => kind === 'instance');
  }

  /** The instances, gateways and load balancers that a volume, an interface or an address is attached to. */
  attachmentsOf(resource: Resource): Resource[] {
    if (!['volume', 'network-interface', 'elastic-ip'].includes(resource.kind)) return [];
    return this.holdersOf(resource).map((holder) => this.ownerOf(holder) ?? holder);
  }

  /** The load balancers behind an endpoint service, and the EKS cluster whose issuer a provider trusts. */
  servedBy({ kind, id, holds }: Resource): Resource[] {
    if (kind === 'oidc-provider')
      return this.live.filter((one) => isEksCluster(one) && one.needs?.includes(id));
    return kind === 'endpoint-service' ? this.find(holds) : [];
  }

  /** What must be gone before this can be deleted. */
  holdersOf(resource: Resource): Resource[] {
    const mapped =
      resource.kind === 'internet-gateway' ? this.neighboursOf(resource).filter((r) => r.isPublic) : [];
    return unique([
      ...(this.byHeld.get(resource.id) ?? []),
      ...this.find([...(resource.heldBy ?? []), resource.partOf]),
      ...this.inside(resource.id).filter(({ builtIn }) => !builtIn),
      ...mapped,
    ]);
  }

  /** What has to stay for as long as this does, whether AWS insists on it or not. */
  dependenciesOf(resource: Resource): Resource[] {
    const neededTables = this.byNeeder.get(resource.id) ?? [];
    const implied = (other: Resource): boolean => {
      if (other.kind === 'internet-gateway') return resource.isPublic === true;
      if (resource.kind !== 'subnet') return false;
      // A subnet with no route table of its own uses the main one.
      const isMainTable = other.kind === 'route-table' && other.builtIn === true;
      return other.servesVpc === true || (isMainTable && neededTables.length === 0);
    };
    return [
      ...this.find([...(resource.holds ?? []), ...(resource.needs ?? [])]),
      ...(this.byHolder.get(resource.id) ?? []),
      ...neededTables,
      // A stack goes whole or not at all.
      ...this.find(resource.members),
      ...(this.byMember.get(resource.id) ?? []),
      ...this.vpcsOf(resource),
      ...(resource.isPublic || resource.kind === 'subnet' ? this.neighboursOf(resource).filter(implied) : []),
    ];
  }

  private neighboursOf(resource: Resource): Resource[] {
    return this.vpcIdsOf(resource).flatMap((id) => this.inside(id));
  }
}
