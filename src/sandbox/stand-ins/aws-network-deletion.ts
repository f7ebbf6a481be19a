import * as ec2 from '@aws-sdk/client-ec2';
import * as elb from '@aws-sdk/client-elastic-load-balancing';
import { findGroups, kubernetesKey, providerKey, tagMap, tolerating, where, type AwsApi } from './aws-api.js';
import { apiLoadBalancerName, type Announce } from './aws-network.js';

/**
 * One try at deleting a managed AWSCluster's network, in the provider's order. It throws at the
 * first refusal, and returns false while it only has to wait. It never deletes a volume.
 */
export async function deleteNetwork(
  aws: AwsApi,
  cluster: string,
  announce: Announce,
  { releasesAddresses = true },
): Promise<boolean> {
  const owned = where({ [`tag:${providerKey(cluster)}`]: 'owned' });

  announce('LoadBalancerReady', 'failed to delete load balancer');
  for (const LoadBalancerName of await loadBalancersOf(aws, cluster))
    await aws.elb.send(new elb.DeleteLoadBalancerCommand({ LoadBalancerName }));

  announce('ClusterSecurityGroupsReady', 'failed to delete security group');
  const groups = [
    ...(await findGroups(aws, { [`tag:${providerKey(cluster)}`]: 'owned' })),
    ...(await findGroups(aws, { [`tag:${kubernetesKey(cluster)}`]: 'owned' })),
  ];
  for (const { GroupId, IpPermissions = [] } of groups.filter((group) => group.IpPermissions?.length)) {
    await tolerating(
      /NotFound/,
      aws.ec2.send(new ec2.RevokeSecurityGroupIngressCommand({ GroupId, IpPermissions })),
    );
  }
  for (const { GroupId } of groups)
    await tolerating(/NotFound/, aws.ec2.send(new ec2.DeleteSecurityGroupCommand({ GroupId })));

  announce('RouteTablesReady', 'failed to delete route table');
  for (const { RouteTableId, Associations = [] } of (
    await aws.ec2.send(new ec2.DescribeRouteTablesCommand(owned))
  ).RouteTables ?? []) {
    for (const { RouteTableAssociationId: AssociationId } of Associations)
      await aws.ec2.send(new ec2.DisassociateRouteTableCommand({ AssociationId }));
    await aws.ec2.send(new ec2.DeleteRouteTableCommand({ RouteTableId }));
  }

  announce('NatGatewaysReady', 'failed to delete NAT gateway');
  const { NatGateways = [] } = await aws.ec2.send(
    new ec2.DescribeNatGatewaysCommand({ Filter: owned.Filters }),
  );
  for (const { NatGatewayId } of NatGateways.filter(({ State }) => State === 'available'))
    await aws.ec2.send(new ec2.DeleteNatGatewayCommand({ NatGatewayId }));
  if (NatGateways.some(({ State }) => State !== 'deleted')) return false;
  const { Addresses = [] } = await aws.ec2.send(new ec2.DescribeAddressesCommand(owned));
  for (const { AllocationId } of releasesAddresses ? Addresses : [])
    await aws.ec2.send(new ec2.ReleaseAddressCommand({ AllocationId }));

  announce('InternetGatewayReady', 'failed to detach internet gateway');
  for (const { InternetGatewayId, Attachments = [] } of (
    await aws.ec2.send(new ec2.DescribeInternetGatewaysCommand(owned))
  ).InternetGateways ?? []) {
    for (const { VpcId } of Attachments)
      await aws.ec2.send(new ec2.DetachInternetGatewayCommand({ InternetGatewayId, VpcId }));
    await aws.ec2.send(new ec2.DeleteInternetGatewayCommand({ InternetGatewayId }));
  }

  announce('SubnetsReady', 'failed to delete subnet');
  for (const { SubnetId } of (await aws.ec2.send(new ec2.DescribeSubnetsCommand(owned))).Subnets ?? [])
    await aws.ec2.send(new ec2.DeleteSubnetCommand({ SubnetId }));

  announce('VpcReady', 'failed to delete vpc');
  for (const { VpcId } of (await aws.ec2.send(new ec2.DescribeVpcsCommand(owned))).Vpcs ?? [])
    await aws.ec2.send(new ec2.DeleteVpcCommand({ VpcId }));
  return true;
}

/** The API's own, and those that the provider's garbage collection takes: the cluster's Services'. */
async function loadBalancersOf(aws: AwsApi, cluster: string): Promise<string[]> {
  const names: string[] = [];
  for await (const { LoadBalancerDescriptions = [] } of elb.paginateDescribeLoadBalancers(
    { client: aws.elb },
    {},
  )) {
    for (const { LoadBalancerName = '' } of LoadBalancerDescriptions) {
      const { TagDescriptions } = await aws.elb.send(
        new elb.DescribeTagsCommand({ LoadBalancerNames: [LoadBalancerName] }),
      );
      const tags = tagMap(TagDescriptions?.[0]?.Tags);
      const isOfService = tags[kubernetesKey(cluster)] === 'owned' && 'kubernetes.io/service-name' in tags;
      if (isOfService || LoadBalancerName === apiLoadBalancerName(cluster)) names.push(LoadBalancerName);
    }
  }
  return names;
}
