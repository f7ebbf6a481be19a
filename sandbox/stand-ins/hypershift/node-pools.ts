import * as ec2 from '@aws-sdk/client-ec2';
import { isTrue, NODES } from '../../../src/kube/objects.js';
import { IMAGE_OWNERS } from '../../aws/settings.js';
import { condition, setFinalizer, updateStatus } from '../../kubernetes/control-loop.js';
import type { Kube } from '../../../src/kube/client.js';
import type { LocalCluster, Sandbox } from '../../sandbox.js';
import {
  awsApi,
  ensureGroup,
  goError,
  INSTANCE_ROLE,
  kubernetesKey,
  providerKey,
  tagged,
  where,
  type AwsApi,
  type TagMap,
} from '../aws-api.js';
import { NODE_POOLS, type HostedCluster, type NodePool } from './kinds.js';

export const FINALIZER = 'hypershift.openshift.io/finalizer';

export const awsOf = (sandbox: Sandbox, { spec }: HostedCluster): AwsApi =>
  awsApi(sandbox, spec.platform.aws.region, INSTANCE_ROLE);

export const tagsOf = ({ spec: { infraID, platform } }: HostedCluster): TagMap => ({
  ...Object.fromEntries((platform.aws.resourceTags ?? []).map(({ key, value }) => [key, value])),
  [kubernetesKey(infraID)]: 'owned',
});

/** Keeps a NodePool's instances, as the operator does through Cluster API, and with the cluster's own role. */
export async function reconcilePool(
  sandbox: Sandbox,
  kube: Kube,
  pool: NodePool,
  cluster: HostedCluster,
  guest: LocalCluster | undefined,
): Promise<void> {
  const { metadata, spec } = pool;
  if (spec.pausedUntil && !metadata.deletionTimestamp) return;
  const aws = awsOf(sandbox, cluster);
  const { region, rolesRef, cloudProviderConfig } = cluster.spec.platform.aws;
  const RoleName = rolesRef.nodePoolManagementARN.replace(/.*\//, '');
  await (await sandbox.gateway.region(region)).clientOf('hypershift').query('iam', 'GetRole', { RoleName });

  const { Reservations = [] } = await aws.ec2.send(
    new ec2.DescribeInstancesCommand(where({ 'tag:Name': `${metadata.name}-*` })),
  );
  const InstanceIds = Reservations.flatMap(({ Instances = [] }) => Instances)
    .filter(({ State }) => State?.Name !== 'terminated')
    .map(({ InstanceId = '' }) => InstanceId);
  if (metadata.deletionTimestamp) {
    if (InstanceIds.length === 0) return setFinalizer(kube, NODE_POOLS, pool, FINALIZER, false);
    await aws.ec2.send(new ec2.TerminateInstancesCommand({ InstanceIds }));
    return;
  }
  if (!metadata.finalizers?.includes(FINALIZER)) return setFinalizer(kube, NODE_POOLS, pool, FINALIZER, true);

  const launch = async (endpoint: string): Promise<unknown> => {
    const { infraID } = cluster.spec;
    const { instanceType, instanceProfile, subnet } = spec.platform.aws;
    const { Images = [] } = await aws.ec2.send(
      new ec2.DescribeImagesCommand(where({ 'owner-id': IMAGE_OWNERS.amazon })),
    );
    const ignition = { version: '3.2.0', config: { merge: [{ source: `https://${endpoint}/ignition` }] } };
    const tags = {
      ...tagsOf(cluster),
      [providerKey(infraID)]: 'owned',
      Name: `${metadata.name}-${Date.now().toString(36)}`,
    };
    return aws.ec2.send(
      new ec2.RunInstancesCommand({
        ...{
          ImageId: Images[0]?.ImageId,
          InstanceType: instanceType as ec2._InstanceType,
          MinCount: 1,
          MaxCount: 1,
        },
        SubnetId: subnet.id,
        SecurityGroupIds: [
          await ensureGroup(aws, cloudProviderConfig.vpc, `${infraID}-default-sg`, tagsOf(cluster)),
        ],
        IamInstanceProfile: { Name: sandbox.hasFault('no-instance-profile') ? 'missing' : instanceProfile },
        UserData: Buffer.from(JSON.stringify({ ignition })).toString('base64'),
        ...tagged(tags, 'instance', 'volume', 'network-interface'),
      }),
    );
  };
  let failure = '';
  if (guest?.endpoint && InstanceIds.length < spec.replicas)
    await launch(guest.endpoint).catch(
      (error: unknown) => (failure = goError('failed to run instance', error)),
    );

  const nodes = (await guest?.plane.kube.list({ api: NODES })) ?? [];
  const replicas = nodes.filter(
    (node) => isTrue(node, 'Ready') && InstanceIds.some((id) => node.spec?.providerID?.endsWith(id)),
  ).length;
  const isWhole = replicas > 0 && replicas === spec.replicas;
  const conditions = [
    condition(
      pool,
      'AllMachinesReady',
      InstanceIds.length > 0 && InstanceIds.length >= spec.replicas,
      failure && 'InstanceProvisionFailed',
      failure,
    ),
    ...['AllNodesHealthy', 'Ready'].map((type) => condition(pool, type, isWhole)),
  ];
  await updateStatus(kube, NODE_POOLS, pool, { replicas, conditions });
}
