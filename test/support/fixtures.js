// Resources as the real controllers make and tag them, built through the SDK and with none of the product's code.
import * as autoScaling from '@aws-sdk/client-auto-scaling';
import * as ec2 from '@aws-sdk/client-ec2';
import * as elb from '@aws-sdk/client-elastic-load-balancing';
import * as elbv2 from '@aws-sdk/client-elastic-load-balancing-v2';
import * as secrets from '@aws-sdk/client-secrets-manager';
import { blockerMakers } from './makers/blockers.js';
import { eksMakers } from './makers/eks.js';
import { eksctlMakers } from './makers/eksctl.js';
import { everythingElse } from './makers/everything-else.js';
import { iamMakers } from './makers/iam.js';
import { longTailMakers } from './makers/long-tail.js';
import { lazyCallers, list, on, pages, randomName, some } from './makers/sdk.js';
import { serviceMakers } from './makers/services.js';
import { stackMakers } from './makers/stacks.js';

export const FIXTURE_KEY = 'FIXTURE';
export const REPOSITORY = 'acme/widgets';
export const IMAGE = 'ami-00000001';
export const PAST = '2020-01-01T00:00:00Z';
export const FUTURE = '2999-01-01T00:00:00Z';

export const owned = (cluster) => ({ [`kubernetes.io/cluster/${cluster}`]: 'owned' });
export const shared = (cluster) => ({ [`kubernetes.io/cluster/${cluster}`]: 'shared' });
export const providerOwned = (cluster) => ({
  [`sigs.k8s.io/cluster-api-provider-aws/cluster/${cluster}`]: 'owned',
});

/** What provisioning puts on a cluster of ours. */
export const runTags = (cluster, more = {}) => ({
  'cluster-e2e/run': cluster.split('-')[1],
  'cluster-e2e/cluster': cluster,
  'cluster-e2e/repository': REPOSITORY,
  'cluster-e2e/expires': FUTURE,
  ...more,
});

/** Each maker returns the id under which `everything()` or `everythingElse()` lists what it made. More are in makers/. */
export class Fixtures {
  constructor(endpoint, region = 'us-east-1') {
    const config = {
      endpoint,
      region,
      maxAttempts: 8,
      credentials: { accessKeyId: FIXTURE_KEY, secretAccessKey: 'fixture' },
    };
    const caller = (sdk, Client) => {
      const client = new Client(config);
      return (action, input = {}) => client.send(new sdk[`${action}Command`](input));
    };
    Object.assign(this, lazyCallers(config));
    this.url = endpoint;
    this.region = region;
    this.zone = `${region}a`;
    this.ec2 = caller(ec2, ec2.EC2Client);
    this.elb = caller(elb, elb.ElasticLoadBalancingClient);
    this.elbv2 = caller(elbv2, elbv2.ElasticLoadBalancingV2Client);
    this.autoScaling = caller(autoScaling, autoScaling.AutoScalingClient);
    this.secrets = caller(secrets, secrets.SecretsManagerClient);
    this.subnets = 0;
  }

  tag = (id, tags) => this.ec2('CreateTags', { Resources: [id].flat(), Tags: list(tags) });

  async vpc(tags) {
    return (await this.ec2('CreateVpc', { CidrBlock: '10.0.0.0/16', ...on(tags, 'vpc') })).Vpc.VpcId;
  }

  async subnet(VpcId, tags, AvailabilityZone = this.zone) {
    const CidrBlock = `10.0.${this.subnets++ % 250}.0/24`;
    return (await this.ec2('CreateSubnet', { VpcId, CidrBlock, AvailabilityZone, ...on(tags, 'subnet') }))
      .Subnet.SubnetId;
  }

  async internetGateway(VpcId, tags) {
    const { InternetGatewayId } = (await this.ec2('CreateInternetGateway', on(tags, 'internet-gateway')))
      .InternetGateway;
    await this.ec2('AttachInternetGateway', { InternetGatewayId, VpcId });
    return InternetGatewayId;
  }

  async routeTable(VpcId, SubnetId, target, tags) {
    const { RouteTableId } = (await this.ec2('CreateRouteTable', { VpcId, ...on(tags, 'route-table') }))
      .RouteTable;
    await this.ec2('CreateRoute', { RouteTableId, DestinationCidrBlock: '0.0.0.0/0', ...target });
    if (SubnetId) await this.ec2('AssociateRouteTable', { RouteTableId, SubnetId });
    return RouteTableId;
  }

  async address(tags) {
    return (await this.ec2('AllocateAddress', { Domain: 'vpc', ...on(tags, 'elastic-ip') })).AllocationId;
  }

  async nat(SubnetId, AllocationId, tags) {
    return (await this.ec2('CreateNatGateway', { SubnetId, AllocationId, ...on(tags, 'natgateway') }))
      .NatGateway.NatGatewayId;
  }

  async group(VpcId, tags, GroupName = randomName()) {
    return (
      await this.ec2('CreateSecurityGroup', {
        VpcId,
        GroupName,
        Description: 'test',
        ...on(tags, 'security-group'),
      })
    ).GroupId;
  }

  allow(GroupId, source, direction = 'Ingress') {
    const from = source.startsWith('sg-')
      ? { UserIdGroupPairs: [{ GroupId: source }] }
      : { IpRanges: [{ CidrIp: source }] };
    return this.ec2(`AuthorizeSecurityGroup${direction}`, {
      GroupId,
      IpPermissions: [{ IpProtocol: 'tcp', FromPort: 80, ToPort: 80, ...from }],
    });
  }

  async instance(SubnetId, tags, { groups, isPublic = true, ...more } = {}) {
    const NetworkInterfaces = [
      { DeviceIndex: 0, SubnetId, Groups: groups, AssociatePublicIpAddress: isPublic },
    ];
    const input = {
      ImageId: IMAGE,
      MinCount: 1,
      MaxCount: 1,
      NetworkInterfaces,
      ...on(tags, 'instance', 'volume', 'network-interface'),
      ...more,
    };
    return (await this.ec2('RunInstances', input)).Instances[0].InstanceId;
  }

  /** A fulfilled request and its instance, which inherits no tags from it. */
  async spotRequest(SubnetId, tags, Type = 'persistent') {
    const input = {
      Type,
      LaunchSpecification: { ImageId: IMAGE, SubnetId },
      ...on(tags, 'spot-instances-request'),
    };
    const [made] = (await this.ec2('RequestSpotInstances', input)).SpotInstanceRequests;
    return { request: made.SpotInstanceRequestId, instance: made.InstanceId };
  }

  async volume(tags, InstanceId) {
    const { VolumeId } = await this.ec2('CreateVolume', {
      AvailabilityZone: this.zone,
      Size: 1,
      ...on(tags, 'volume'),
    });
    if (InstanceId) await this.attach(VolumeId, InstanceId);
    return VolumeId;
  }

  attach = (VolumeId, InstanceId) =>
    this.ec2('AttachVolume', { VolumeId, InstanceId, Device: `/dev/xvd${VolumeId.slice(-4)}` });

  /** By default nothing on it names a cluster. */
  csiVolume(claim, tags, instance) {
    return this.volume(
      { 'ebs.csi.aws.com/cluster': 'true', 'kubernetes.io/created-for/pvc/name': claim, ...tags },
      instance,
    );
  }

  async networkInterface(SubnetId, tags, Groups) {
    return (await this.ec2('CreateNetworkInterface', { SubnetId, Groups, ...on(tags, 'network-interface') }))
      .NetworkInterface.NetworkInterfaceId;
  }

  async endpoint(VpcId, subnet, tags) {
    const kind = subnet
      ? { VpcEndpointType: 'Interface', SubnetIds: [subnet] }
      : { VpcEndpointType: 'Gateway' };
    const input = { VpcId, ServiceName: 'com.amazonaws.us-east-1.s3', ...kind, ...on(tags, 'vpc-endpoint') };
    return (await this.ec2('CreateVpcEndpoint', input)).VpcEndpoint.VpcEndpointId;
  }

  async egressOnlyGateway(VpcId) {
    return (await this.ec2('CreateEgressOnlyInternetGateway', { VpcId })).EgressOnlyInternetGateway
      .EgressOnlyInternetGatewayId;
  }

  async classicLoadBalancer(subnet, tags, { groups, name = randomName() } = {}) {
    const Listeners = [{ Protocol: 'TCP', LoadBalancerPort: 80, InstancePort: 30080 }];
    await this.elb('CreateLoadBalancer', {
      LoadBalancerName: name,
      Subnets: [subnet],
      SecurityGroups: groups,
      Listeners,
      Tags: some(tags),
    });
    return name;
  }

  /** A network or application load balancer with a listener and its target group. */
  async loadBalancer(VpcId, subnet, tags, { Type = 'network', AllocationId, Name = randomName() } = {}) {
    const input = {
      Name,
      Type,
      Scheme: 'internet-facing',
      SubnetMappings: [{ SubnetId: subnet, AllocationId }],
      Tags: some(tags),
    };
    const [{ LoadBalancerArn }] = (await this.elbv2('CreateLoadBalancer', input)).LoadBalancers;
    const Protocol = Type === 'network' ? 'TCP' : 'HTTP';
    const [{ TargetGroupArn }] = (
      await this.elbv2('CreateTargetGroup', {
        Name: randomName(),
        VpcId,
        Protocol,
        Port: 80,
        Tags: some(tags),
      })
    ).TargetGroups;
    await this.elbv2('CreateListener', {
      LoadBalancerArn,
      Protocol,
      Port: 80,
      DefaultActions: [{ Type: 'forward', TargetGroupArn }],
    });
    return LoadBalancerArn;
  }

  async autoScalingGroup(subnet, tags, more = {}) {
    const name = randomName();
    const template = {
      LaunchTemplateName: name,
      LaunchTemplateData: { ImageId: IMAGE, InstanceType: 't3.small' },
      ...on(tags, 'launch-template'),
    };
    const { LaunchTemplateId } = (await this.ec2('CreateLaunchTemplate', template)).LaunchTemplate;
    const Tags = list(tags).map((tag) => ({ ...tag, PropagateAtLaunch: true }));
    const size = { MinSize: 2, MaxSize: 2, DesiredCapacity: 2 };
    await this.autoScaling('CreateAutoScalingGroup', {
      AutoScalingGroupName: name,
      LaunchTemplate: { LaunchTemplateId, Version: '1' },
      VPCZoneIdentifier: subnet,
      Tags,
      ...size,
      ...more,
    });
    return name;
  }

  async secret(Name, tags) {
    await this.secrets('CreateSecret', { Name, SecretString: 'user data', Tags: list(tags) });
    return Name;
  }

  /** What the cloud controller makes for a Service: its tags name the cluster, and not the run. */
  async service({ vpc, publicSubnet, nodeGroup }, cluster, more = {}, name = randomName()) {
    const group = await this.group(vpc, { ...owned(cluster), ...more }, `k8s-elb-${name}`);
    await this.allow(nodeGroup, group);
    const tags = { ...owned(cluster), 'kubernetes.io/service-name': 'default/web', ...more };
    return {
      group,
      loadBalancer: await this.classicLoadBalancer(publicSubnet, tags, { groups: [group], name }),
    };
  }

  /** A standalone cluster with a Service and a volume. `ours` are the tags that provisioning adds. */
  async standalone(name, ours = runTags(name)) {
    const tags = { ...providerOwned(name), ...ours };
    const both = { ...tags, ...owned(name) };
    const vpc = await this.vpc(tags);
    const gateway = await this.internetGateway(vpc, tags);
    const [publicSubnet, privateSubnet] = [await this.subnet(vpc, both), await this.subnet(vpc, both)];
    const address = await this.address(tags);
    const nat = await this.nat(publicSubnet, address, tags);
    const publicTable = await this.routeTable(vpc, publicSubnet, { GatewayId: gateway }, both);
    const privateTable = await this.routeTable(vpc, privateSubnet, { NatGatewayId: nat }, both);
    const [nodeGroup, planeGroup] = [await this.group(vpc, tags), await this.group(vpc, tags)];
    await this.allow(nodeGroup, planeGroup);
    await this.allow(planeGroup, nodeGroup);
    const api = await this.classicLoadBalancer(publicSubnet, tags, { groups: [planeGroup] });
    const instance = await this.instance(publicSubnet, both, { groups: [nodeGroup] });
    const volume = await this.csiVolume('data', { ...ours, ...owned(name) }, instance);
    const cluster = {
      name,
      ours,
      vpc,
      gateway,
      publicSubnet,
      privateSubnet,
      address,
      nat,
      publicTable,
      privateTable,
      nodeGroup,
      api,
      instance,
      volume,
    };
    return { ...cluster, service: await this.service(cluster, name) };
  }

  /** A hosted cluster. Its API's load balancer and etcd's volume are made by the host's controllers, and carry its name. */
  async hosted(host, name, ours = runTags(name)) {
    await this.tag([host.publicSubnet, host.privateSubnet], shared(name));
    const tags = { ...providerOwned(name), ...owned(name), ...ours };
    return {
      name,
      instance: await this.instance(host.publicSubnet, tags, { groups: [host.nodeGroup] }),
      api: await this.service(host, host.name, ours),
      etcd: await this.csiVolume(`etcd-data-kmc-${name}-etcd-0`, { ...host.ours, ...owned(host.name) }),
      service: await this.service(host, name),
    };
  }

  /** Every live resource by id, with its tags and, for a group, its rules: what "untouched" compares. */
  async everything() {
    const all = {};
    const add = (id, tags = [], more = {}) =>
      (all[id] = { tags: Object.fromEntries(tags.map(({ Key, Value }) => [Key, Value])), ...more });
    const isGone = (item) =>
      ['deleted', 'terminated', 'cancelled', 'closed'].includes(
        item.State?.Name ?? item.State ?? item.Status?.Code,
      );
    const kinds = [
      'Vpc',
      'Subnet',
      'Volume',
      'Snapshot',
      'LaunchTemplate',
      'SpotInstanceRequest',
      'NatGateway',
      'InternetGateway',
      'EgressOnlyInternetGateway',
      'VpcEndpoint',
      'VpcPeeringConnection',
      'RouteTable',
      'NetworkAcl',
      'NetworkInterface',
    ];
    for (const kind of kinds) {
      for (const item of await pages(this.ec2, `Describe${kind}s`, `${kind}s`)) {
        if (!isGone(item))
          add(
            item[`${kind}Id`],
            item.Tags ?? item.TagSet,
            kind === 'RouteTable' ? { subnets: item.Associations?.map(({ SubnetId }) => SubnetId) } : {},
          );
      }
    }
    for (const item of (await pages(this.ec2, 'DescribeInstances', 'Reservations')).flatMap(
      ({ Instances }) => Instances,
    )) {
      if (!isGone(item)) add(item.InstanceId, item.Tags, { state: item.State.Name });
    }
    for (const item of await pages(this.ec2, 'DescribeDhcpOptions', 'DhcpOptions'))
      add(item.DhcpOptionsId, item.Tags);
    for (const item of await pages(this.ec2, 'DescribeAddresses', 'Addresses'))
      add(item.AllocationId, item.Tags);
    for (const item of await pages(this.ec2, 'DescribeSecurityGroups', 'SecurityGroups')) {
      const sources = [...item.IpPermissions, ...item.IpPermissionsEgress].flatMap((rule) => [
        ...rule.UserIdGroupPairs,
        ...rule.IpRanges,
      ]);
      add(item.GroupId, item.Tags, { sources: sources.map(({ GroupId, CidrIp }) => GroupId ?? CidrIp) });
    }
    const markers = ['NextMarker', 'Marker'];
    for (const item of await pages(this.elb, 'DescribeLoadBalancers', 'LoadBalancerDescriptions', markers))
      add(item.LoadBalancerName);
    for (const item of await pages(this.elbv2, 'DescribeLoadBalancers', 'LoadBalancers', markers))
      add(item.LoadBalancerArn);
    for (const item of await pages(this.elbv2, 'DescribeTargetGroups', 'TargetGroups', markers))
      add(item.TargetGroupArn);
    for (const item of await pages(this.autoScaling, 'DescribeAutoScalingGroups', 'AutoScalingGroups'))
      add(item.AutoScalingGroupName, item.Tags);
    for (const item of await pages(this.secrets, 'ListSecrets', 'SecretList')) add(item.Name, item.Tags);
    return all;
  }

  async whole() {
    return { ...(await this.everything()), ...(await this.everythingElse()) };
  }

  async ids() {
    return Object.keys(await this.everything());
  }
}

Object.assign(
  Fixtures.prototype,
  iamMakers,
  serviceMakers,
  eksMakers,
  stackMakers,
  eksctlMakers,
  blockerMakers,
  longTailMakers,
  {
    everythingElse,
  },
);
