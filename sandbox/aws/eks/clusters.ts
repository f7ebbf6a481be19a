import { randomBytes, randomInt } from 'node:crypto';
import { unique } from '../../../src/base/lists.js';
import { flatten } from '../client.js';
import { addServiceInterface, removeInterface } from '../interfaces.js';
import type { LogGroups } from '../log-groups.js';
import type { Region, TagMap } from '../region.js';
import type { Rules } from '../rule.js';
import { DELAYS } from '../settings.js';
import { addTags } from '../tag-rules.js';
import { ApiError, ignoring, jsonOf, jsonReply, textAt } from '../wire.js';
import { found, inUse, invalid, type Cluster, type ClusterState, type Eks, type EksHooks } from './model.js';

const VERSIONS = ['1.31', '1.32', '1.33', '1.34', '1.35'];
const DEFAULT_VERSION = '1.34';

interface Input extends Partial<
  Pick<Cluster, 'version' | 'logging' | 'deletionProtection' | 'accessConfig'>
> {
  name: string;
  roleArn: string;
  resourcesVpcConfig: { subnetIds?: string[]; securityGroupIds?: string[] };
  kubernetesNetworkConfig?: object;
  tags?: TagMap;
}

const logGroupOf = ({ name }: Cluster): string => `/aws/eks/${name}/cluster`;

export function clusterRules(eks: Eks, logGroups: LogGroups, hooks: EksHooks): Rules {
  const { region, clusters } = eks;

  const deliverLogs = (cluster: Cluster): void => {
    if (cluster.logging.clusterLogging.some(({ enabled, types }) => enabled && types.length > 0))
      logGroups.ensure(logGroupOf(cluster));
  };
  logGroups.onDeleted = (name) =>
    region.inBackground(async () => {
      await region.pause(DELAYS.logDelivery);
      for (const { cluster } of clusters.values()) if (logGroupOf(cluster) === name) deliverLogs(cluster);
    });

  async function start(cluster: Cluster): Promise<void> {
    const id = randomBytes(16).toString('hex').toUpperCase();
    const [supplied] = await Promise.allSettled([
      Promise.resolve().then(() => hooks.controlPlane(cluster, region)),
      eks.creation(DELAYS.eksCluster),
    ]);
    if (supplied.status === 'rejected') {
      cluster.status = 'FAILED';
      throw supplied.reason;
    }
    // Unless one is supplied, it is an address on loopback where nothing listens.
    cluster.endpoint = supplied.value?.endpoint ?? `https://127.0.0.1:9/${id}`;
    cluster.certificateAuthority = { data: supplied.value?.certificateAuthority ?? btoa(id) };
    cluster.identity = { oidc: { issuer: `https://oidc.eks.${region.name}.amazonaws.com/id/${id}` } };
    cluster.status = 'ACTIVE';
    deliverLogs(cluster);
    hooks.events.emit('created', cluster, region);
  }

  async function remove({ cluster, interfaces }: ClusterState): Promise<void> {
    await region.pause(DELAYS.eksCluster);
    // EKS removes what it made with the cluster's role, and leaves it all if that has gone.
    if (await eks.hasRole(cluster.roleArn)) {
      for (const id of interfaces) await region.exclusively(() => removeInterface(region, id));
      const GroupId = cluster.resourcesVpcConfig.clusterSecurityGroupId;
      await region
        .clientOf('eks')
        .ec2('DeleteSecurityGroup', { GroupId })
        .catch(ignoring(/DependencyViolation|NotFound/));
    } else {
      for (const id of interfaces)
        region.correct(id, { status: 'available', attachment: undefined, requesterManaged: 'false' });
    }
    deliverLogs(cluster);
    clusters.delete(cluster.name);
    hooks.events.emit('deleted', cluster, region);
  }

  return {
    async CreateCluster({ call }) {
      const input = jsonOf(call) as Input;
      const { name, roleArn, version = DEFAULT_VERSION } = input;
      const { subnetIds = [], securityGroupIds = [] } = input.resourcesVpcConfig;
      if (!/^[0-9A-Za-z][\w-]{0,99}$/.test(name)) throw invalid(`The name ${name} is not valid`);
      if (clusters.has(name)) throw inUse(`Cluster already exists with name: ${name}`);
      if (!VERSIONS.includes(version)) throw invalid(`unsupported Kubernetes version ${version}`);
      await eks.checkRoleAndSubnets(roleArn, subnetIds);
      const byZone = new Map(subnetIds.map((id) => [textAt(region.get(id), 'availabilityZone'), id]));
      if (byZone.size < 2) throw invalid('Subnets specified must be in at least two different AZs');

      const vpcId = textAt(region.get(subnetIds[0]), 'vpcId') ?? '';
      const clusterSecurityGroupId = await addClusterGroup(region, name, vpcId);
      const wanted = {
        description: `Amazon EKS ${name}`,
        type: 'interface',
        groupIds: unique([clusterSecurityGroupId, ...securityGroupIds]),
      };
      const interfaces: string[] = [];
      for (const subnet of [...byZone.values()].slice(0, 2))
        interfaces.push(await addServiceInterface(region, subnet, wanted));

      const arn = region.arn('eks', `cluster/${name}`);
      const shown = {
        platformVersion: 'eks.1',
        upgradePolicy: { supportType: 'EXTENDED' },
        ...input,
        clientRequestToken: undefined,
        kubernetesNetworkConfig: {
          ipFamily: 'ipv4',
          serviceIpv4Cidr: '172.20.0.0/16',
          ...input.kubernetesNetworkConfig,
        },
      };
      const access = {
        endpointPublicAccess: true,
        endpointPrivateAccess: false,
        publicAccessCidrs: ['0.0.0.0/0'],
      };
      const cluster: Cluster = {
        ...shown,
        ...eks.register(arn, () => clusters.has(name), input.tags),
        arn,
        version,
        status: 'CREATING',
        resourcesVpcConfig: {
          ...access,
          ...input.resourcesVpcConfig,
          subnetIds,
          securityGroupIds,
          vpcId,
          clusterSecurityGroupId,
        },
        logging: { clusterLogging: input.logging?.clusterLogging ?? [] },
        accessConfig: { authenticationMode: input.accessConfig?.authenticationMode ?? 'CONFIG_MAP' },
        deletionProtection: input.deletionProtection ?? false,
      };
      clusters.set(name, {
        cluster,
        interfaces,
        nodegroups: new Map(),
        fargateProfiles: new Map(),
        addons: new Map(),
        accessEntries: new Map(),
        associations: new Map(),
        updates: new Map(),
      });
      region.inBackground(() => start(cluster));
      return jsonReply({ cluster });
    },

    ListClusters: (context) => jsonReply(eks.page(context, 'clusters', clusters.keys())),
    DescribeCluster: eks.inCluster(({ cluster }) => ({ cluster })),

    DeleteCluster: eks.inCluster((state) => {
      const { cluster, nodegroups, fargateProfiles } = state;
      if (cluster.status === 'DELETING') return { cluster };
      if (cluster.deletionProtection)
        throw new ApiError(
          'InvalidRequestException',
          `Cluster ${cluster.name} has deletion protection enabled`,
        );
      if (nodegroups.size > 0) throw inUse('Cluster has nodegroups attached');
      if (fargateProfiles.size > 0) throw inUse('Cluster has Fargate profiles attached');
      if (cluster.status === 'CREATING' || cluster.status === 'UPDATING')
        throw inUse(`Cannot delete because cluster ${cluster.name} currently has an update in progress`);
      cluster.status = 'DELETING';
      region.inBackground(() => remove(state));
      return { cluster };
    }),

    UpdateClusterConfig: eks.inCluster((state, _, input) => {
      const { cluster } = state;
      const { resourcesVpcConfig, ...changes } = input as Partial<Input>;
      const types = {
        deletionProtection: 'DeletionProtectionUpdate',
        logging: 'LoggingUpdate',
        accessConfig: 'AccessConfigUpdate',
      };
      const type = Object.entries(types).find(([field]) => field in changes)?.[1] ?? 'ConfigUpdate';
      return eks.update(state, cluster, type, () => {
        Object.assign(cluster, changes);
        Object.assign(cluster.resourcesVpcConfig, resourcesVpcConfig);
        deliverLogs(cluster);
      });
    }),
    UpdateClusterVersion: eks.inCluster((state, _, input) => {
      const [{ cluster }, { version }] = [state, input as { version: string }];
      if (VERSIONS[VERSIONS.indexOf(cluster.version) + 1] !== version)
        throw invalid(`Unsupported Kubernetes minor version update from ${cluster.version} to ${version}`);
      return eks.update(state, cluster, 'VersionUpdate', async () => {
        await hooks.upgrade?.(cluster, version);
        cluster.version = version;
      });
    }),
    DescribeUpdate: eks.inCluster(({ updates }, { param }) => ({
      update: found(updates, 'update', param('updateId')),
    })),
    ListUpdates: eks.inCluster(({ updates }, context) => eks.page(context, 'updateIds', updates.keys())),

    DescribeClusterVersions({ call, param }) {
      const asked =
        param('defaultOnly') === 'true' ? [DEFAULT_VERSION] : call.params.getAll('clusterVersions');
      const clusterVersions = VERSIONS.filter((version) => asked.length === 0 || asked.includes(version)).map(
        (clusterVersion) => ({
          clusterVersion,
          clusterType: 'eks',
          defaultVersion: clusterVersion === DEFAULT_VERSION,
          versionStatus: 'STANDARD_SUPPORT',
        }),
      );
      return jsonReply({ clusterVersions });
    },
  };
}

async function addClusterGroup(region: Region, cluster: string, VpcId: string): Promise<string> {
  const GroupName = `eks-cluster-sg-${cluster}-${randomInt(1e9)}`;
  const answer = await region.write('CreateSecurityGroup', {
    VpcId,
    GroupName,
    GroupDescription: 'Made by EKS for the control plane and managed nodes',
  });
  const GroupId = textAt(answer, 'groupId') ?? '';
  await region.ec2(
    'AuthorizeSecurityGroupIngress',
    flatten('ec2', { GroupId, IpPermissions: [{ IpProtocol: '-1', Groups: [{ GroupId }] }] }),
  );
  await addTags(region, [GroupId], {
    Name: GroupName,
    [`kubernetes.io/cluster/${cluster}`]: 'owned',
    'aws:eks:cluster-name': cluster,
  });
  return GroupId;
}
