import { randomUUID } from 'node:crypto';
import type { EventEmitter } from 'node:events';
import type { Region, TagMap } from '../region.js';
import type { Rule, RuleContext } from '../rule.js';
import { DELAYS } from '../settings.js';
import { ApiError, ignoring, jsonOf, jsonReply, pageOf } from '../wire.js';

/** Resources are held as EKS shows them, with whatever else their creation gave. */
export interface Resource {
  status?: string;
  createdAt: number;
  tags: TagMap;
}

export interface Cluster extends Resource {
  name: string;
  arn: string;
  version: string;
  roleArn: string;
  resourcesVpcConfig: {
    subnetIds: string[];
    securityGroupIds: string[];
    vpcId: string;
    clusterSecurityGroupId: string;
  };
  logging: { clusterLogging: { types: string[]; enabled: boolean }[] };
  accessConfig: { authenticationMode: string };
  deletionProtection: boolean;
  bootstrapSelfManagedAddons?: boolean;
  endpoint?: string;
  certificateAuthority?: { data: string };
  identity?: { oidc: { issuer: string } };
}

export interface Nodegroup extends Resource {
  nodegroupName: string;
  nodegroupArn: string;
  nodeRole: string;
  subnets: string[];
  version: string;
  releaseVersion: string;
  instanceTypes?: string[];
  scalingConfig: { minSize: number; maxSize: number; desiredSize: number };
  launchTemplate?: { id?: string; name?: string; version?: string };
  remoteAccess?: object;
  labels?: TagMap;
  taints?: { key: string; value?: string; effect: 'NO_SCHEDULE' | 'NO_EXECUTE' | 'PREFER_NO_SCHEDULE' }[];
  resources?: { autoScalingGroups: { name: string }[]; remoteAccessSecurityGroup?: string };
  health: { issues: { code: string; message: string; resourceIds?: string[] }[] };
}

export interface Addon {
  addonName: string;
  addonVersion?: string;
  configurationValues?: string;
  serviceAccountRoleArn?: string;
  podIdentityAssociations?: { roleArn: string }[];
}

export interface Update {
  id: string;
  type: string;
  status: string;
  createdAt: number;
  params: object[];
  errors: { errorCode: string; errorMessage: string }[];
}

/** A cluster and what lives in it, each by its name or id. */
export interface ClusterState {
  cluster: Cluster;
  interfaces: string[];
  nodegroups: Map<string, Nodegroup>;
  fargateProfiles: Map<string, Resource>;
  addons: Map<string, Resource>;
  accessEntries: Map<string, Resource & { policies: Map<string, object> }>;
  associations: Map<string, Resource>;
  updates: Map<string, Update>;
}

export interface ControlPlane {
  endpoint: string;
  /** In base64. */
  certificateAuthority: string;
}

export interface EksHooks {
  /** A cluster is `created` when it turns ACTIVE, and `deleted` when it is no longer listed. */
  events: EventEmitter<
    Record<'created' | 'deleted', [cluster: Cluster, region: Region]> & { addon: [Cluster, Addon] }
  >;
  /** Asked of each new node group. With an issue it gets no instances, and fails after minutes. */
  launchIssue?: () => { code: string; message: string } | undefined;
  /** A cluster's update to a version lasts until this answers. */
  upgrade?: (cluster: Cluster, version: string) => Promise<void>;
  /** What a node group's update does in the cluster, by instance. `drain` tells whether no pod is left. */
  nodes?: Record<'isReady' | 'drain', (cluster: Cluster, instanceId: string) => Promise<boolean>> & {
    uncordon: (cluster: Cluster, instanceId: string) => Promise<unknown>;
  };
  /** Asked while a cluster is CREATING, which lasts until it answers. If it throws, the cluster is FAILED. */
  controlPlane: (
    cluster: Cluster,
    region: Region,
  ) => ControlPlane | undefined | Promise<ControlPlane | undefined>;
}

export const notFound = (what: string, name: string): ApiError =>
  new ApiError('ResourceNotFoundException', `No ${what} found for name: ${name}.`, 404);

export const inUse = (message: string): ApiError => new ApiError('ResourceInUseException', message, 409);

export const invalid = (message: string): ApiError => new ApiError('InvalidParameterException', message);

export function found<T>(items: Map<string, T>, what: string, name: string): T {
  const item = items.get(name);
  if (!item) throw notFound(what, name);
  return item;
}

/** EKS in one region. */
export class Eks {
  readonly clusters = new Map<string, ClusterState>();
  /** The tags of everything that is alive, by ARN. */
  private readonly taggable = new Map<string, { tags: TagMap; isAlive: () => boolean }>();

  constructor(readonly region: Region) {}

  /** A rule for a call whose path names a cluster. */
  inCluster(
    answer: (state: ClusterState, context: RuleContext, input: unknown) => object | Promise<object>,
  ): Rule {
    return async (context) => {
      const input = { ...(jsonOf(context.call) as object), clientRequestToken: undefined };
      return jsonReply(await answer(found(this.clusters, 'cluster', context.param('name')), context, input));
    };
  }

  /** What every new resource has. */
  register(arn: string, isAlive: () => boolean, tags: TagMap = {}): Resource {
    this.taggable.set(arn, { tags, isAlive });
    this.region.tagged.set(arn, tags);
    return { createdAt: this.region.now().getTime() / 1000, tags };
  }

  /** Registers something in a cluster, which must be able to take it. */
  registerPart(
    state: ClusterState,
    type: string,
    parts: Map<string, unknown>,
    key: string,
    tags?: TagMap,
  ): Resource & { arn: string } {
    const { name, status = '' } = state.cluster;
    if (!['ACTIVE', 'UPDATING'].includes(status))
      throw new ApiError('InvalidRequestException', `Cluster '${name}' is not in ACTIVE status`);
    if (parts.has(key)) throw inUse(`The ${type} ${key} already exists in cluster ${name}`);
    const arn = this.region.arn('eks', `${type}/${name}/${key.replace(/^arn:.*:/, '')}/${randomUUID()}`);
    return { arn, ...this.register(arn, () => this.clusters.get(name) === state && parts.has(key), tags) };
  }

  tagsOf(arn: string): TagMap {
    const entry = this.taggable.get(arn);
    if (!entry?.isAlive()) throw new ApiError('NotFoundException', `Resource ${arn} was not found`, 404);
    return entry.tags;
  }

  page(
    { param }: RuleContext,
    list: string,
    keys: Iterable<string>,
    show?: (key: string) => unknown,
  ): object {
    const asked = Number(param('maxResults') || 100);
    if (asked > 100) throw invalid('maxResults must be at most 100');
    const { page, next } = pageOf(
      [...keys],
      String,
      param('nextToken'),
      Math.min(asked, this.region.settings.pageSize),
    );
    return { [list]: show ? page.map(show) : page, nextToken: next };
  }

  creation(delayMs: number): Promise<void> {
    return this.region.pause(this.region.settings.slowCreation ? delayMs : 0);
  }

  /** Starts an update, during which its target is UPDATING. It fails with the ApiError that `apply` throws. */
  update(
    { updates }: ClusterState,
    target: Resource,
    type: string,
    apply: () => unknown,
  ): { update: Update } {
    if (target.status !== 'ACTIVE') throw inUse(`It cannot be updated while it is ${target.status ?? ''}`);
    const update: Update = {
      id: randomUUID(),
      type,
      status: 'InProgress',
      createdAt: Date.now() / 1000,
      params: [],
      errors: [],
    };
    updates.set(update.id, update);
    target.status = 'UPDATING';
    this.region.inBackground(async () => {
      await this.region.pause(DELAYS.eksUpdate);
      try {
        await apply();
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        update.errors.push({ errorCode: error.code, errorMessage: error.message });
      }
      [update.status, target.status] = [update.errors.length > 0 ? 'Failed' : 'Successful', 'ACTIVE'];
    });
    return { update };
  }

  async hasRole(arn: string): Promise<boolean> {
    const asking = this.region.clientOf('eks').query('iam', 'GetRole', { RoleName: arn.split('/').at(-1) });
    return (await asking.catch(ignoring(/NoSuchEntity/))) !== undefined;
  }

  async checkRoleAndSubnets(role: string, subnets: string[]): Promise<void> {
    const missing = subnets.find((id) => !this.region.get(id));
    if (missing) throw invalid(`The subnet ID '${missing}' does not exist`);
    if (!(await this.hasRole(role)))
      throw invalid(`Role with arn: ${role}, could not be assumed because it does not exist`);
  }
}
