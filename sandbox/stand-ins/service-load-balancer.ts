import * as ec2 from '@aws-sdk/client-ec2';
import * as elb from '@aws-sdk/client-elastic-load-balancing';
import { pathOf, type Service } from '../../src/kube/objects.js';
import {
  allow,
  ensureGroup,
  findGroups,
  findInstance,
  kubernetesKey,
  tagList,
  tagMap,
  where,
  type AwsApi,
  type TagMap,
} from './aws-api.js';

const MORE_TAGS = 'service.beta.kubernetes.io/aws-load-balancer-additional-resource-tags';
export const NO_SUBNETS = 'could not find any suitable subnets for creating the ELB';
const ANY_TRAFFIC = { IpProtocol: '-1' };

/** The cloud controller names a load balancer after the Service's uid, so the name does not show the cluster. */
const loadBalancerNameOf = ({ metadata }: Service): string =>
  `a${metadata.uid?.replaceAll('-', '') ?? ''}`.slice(0, 32);

const clusterKeysIn = (tags: ec2.Tag[] | undefined): string[] =>
  Object.keys(tagMap(tags)).filter((key) => key.startsWith(kubernetesKey('')));

/** Makes a Service's classic load balancer as the cloud controller does, and returns its DNS name. */
export async function createServiceLoadBalancer(
  aws: AwsApi,
  service: Service,
  ownInstanceId: string,
  instanceIds: string[],
  clusterId: string | undefined,
): Promise<string> {
  // Unless it is told, the controller learns its cluster and its VPC from the instance that it runs on.
  const { Tags, VpcId = '' } = (await findInstance(aws, { 'instance-id': ownInstanceId })) ?? {};
  const [clusterKey, ...others] = clusterId === undefined ? clusterKeysIn(Tags) : [kubernetesKey(clusterId)];
  if (clusterKey === undefined || others.length > 0)
    throw new Error(clusterKey ? 'Found multiple cluster tags' : 'AWS cloud failed to find ClusterID');

  const { Subnets = [] } = await aws.ec2.send(
    new ec2.DescribeSubnetsCommand(where({ 'vpc-id': VpcId, 'tag-key': 'kubernetes.io/role/elb' })),
  );
  const suitable = Subnets.filter(
    (subnet) => clusterKeysIn(subnet.Tags).length === 0 || clusterKeysIn(subnet.Tags).includes(clusterKey),
  );
  if (suitable.length === 0) throw new Error(NO_SUBNETS);
  const nodeGroups = await Promise.all(instanceIds.map((id) => groupOfInstance(aws, id, clusterKey)));

  const LoadBalancerName = loadBalancerNameOf(service);
  const pairs =
    service.metadata.annotations?.[MORE_TAGS]?.split(',').map((pair) => pair.trim().split('=')) ?? [];
  const tags: TagMap = {
    ...Object.fromEntries(pairs.map(([key = '', value = '']) => [key, value])),
    [clusterKey]: 'owned',
  };
  const groupId = await ensureGroup(aws, VpcId, `k8s-elb-${LoadBalancerName}`, tags);
  for (const nodeGroup of new Set(nodeGroups)) await allow(aws, nodeGroup, groupId, ANY_TRAFFIC);

  const { DNSName = '' } = await aws.elb.send(
    new elb.CreateLoadBalancerCommand({
      LoadBalancerName,
      Subnets: suitable.map(({ SubnetId = '' }) => SubnetId),
      SecurityGroups: [groupId],
      Listeners: service.spec?.ports?.map(({ port, nodePort }) => ({
        Protocol: 'TCP',
        LoadBalancerPort: port,
        InstancePort: nodePort,
      })),
      Tags: tagList({ ...tags, 'kubernetes.io/service-name': pathOf(service) }),
    }),
  );
  return DNSName;
}

/** The one group of an instance that is opened to load balancers. */
async function groupOfInstance(aws: AwsApi, id: string, clusterKey: string): Promise<string> {
  const ids =
    (await findInstance(aws, { 'instance-id': id }))?.SecurityGroups?.map(({ GroupId = '' }) => GroupId) ??
    [];
  const tagged = (await findGroups(aws, { 'tag-key': clusterKey }))
    .map(({ GroupId = '' }) => GroupId)
    .filter((group) => ids.includes(group));
  const [chosen, ...others] = tagged.length > 0 ? tagged : ids;
  if (chosen === undefined || others.length > 0) {
    throw new Error(
      `Multiple ${tagged.length > 0 ? 'tagged' : 'untagged'} security groups found for instance ${id}`,
    );
  }
  return chosen;
}

/** Returns false while the load balancer's interfaces still hold its group. */
export async function deleteServiceLoadBalancer(aws: AwsApi, service: Service): Promise<boolean> {
  const LoadBalancerName = loadBalancerNameOf(service);
  // The cloud controller looks first. One that has gone has no tags, so IAM may deny deleting it again.
  try {
    await aws.elb.send(new elb.DescribeLoadBalancersCommand({ LoadBalancerNames: [LoadBalancerName] }));
    await aws.elb.send(new elb.DeleteLoadBalancerCommand({ LoadBalancerName }));
  } catch (error) {
    if (!(error instanceof elb.AccessPointNotFoundException)) throw error;
  }
  for (const { GroupId = '' } of await findGroups(aws, { 'group-name': `k8s-elb-${LoadBalancerName}` })) {
    for (const opened of await findGroups(aws, { 'ip-permission.group-id': GroupId })) {
      const IpPermissions = [{ ...ANY_TRAFFIC, UserIdGroupPairs: [{ GroupId }] }];
      await aws.ec2.send(
        new ec2.RevokeSecurityGroupIngressCommand({ GroupId: opened.GroupId, IpPermissions }),
      );
    }
    try {
      await aws.ec2.send(new ec2.DeleteSecurityGroupCommand({ GroupId }));
    } catch (error) {
      if ((error as Error).name === 'DependencyViolation') return false;
      throw error;
    }
  }
  return true;
}
