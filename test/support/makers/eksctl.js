// A cluster in the shape that eksctl leaves, with its names and tags.
import { awsPolicy, READ_ONLY, roleArn, trusting } from './iam.js';
import { list } from './sdk.js';

const VERSION = { 'alpha.eksctl.io/eksctl-version': '0.230.0' };

export const eksctlTags = (name) => ({
  'alpha.eksctl.io/cluster-name': name,
  'eksctl.cluster.k8s.io/v1alpha1/cluster-name': name,
  ...VERSION,
});

const ref = (Ref) => ({ Ref });
const attribute = (...path) => ({ 'Fn::GetAtt': path });
const inStack = (suffix) => ({ 'Fn::Sub': `\${AWS::StackName}${suffix}` });
const member = (type, Properties, more) => ({ Type: `AWS::${type}`, Properties, ...more });
const VpcId = ref('VPC');

const role = (Principal, policies) =>
  member('IAM::Role', {
    AssumeRolePolicyDocument: trusting(Principal),
    ManagedPolicyArns: policies.map(awsPolicy),
  });

function network(region) {
  const subnets = ['Public', 'Private'].flatMap((reach, i) =>
    ['A', 'B'].flatMap((zone, j) => [
      [
        `Subnet${reach}${zone}`,
        member('EC2::Subnet', {
          VpcId,
          CidrBlock: `192.168.${(2 * i + j) * 32}.0/19`,
          AvailabilityZone: region + zone.toLowerCase(),
          Tags: list({ [`kubernetes.io/role/${reach === 'Public' ? 'elb' : 'internal-elb'}`]: '1' }),
        }),
      ],
      [
        `RouteTableAssociation${reach}${zone}`,
        member('EC2::SubnetRouteTableAssociation', {
          SubnetId: ref(`Subnet${reach}${zone}`),
          RouteTableId: ref(`${reach}RouteTable`),
        }),
      ],
    ]),
  );
  const route = (table, target, more) =>
    member('EC2::Route', { RouteTableId: ref(table), DestinationCidrBlock: '0.0.0.0/0', ...target }, more);
  return {
    VPC: member('EC2::VPC', { CidrBlock: '192.168.0.0/16', Tags: list({ Name: inStack('/VPC') }) }),
    InternetGateway: member('EC2::InternetGateway'),
    VPCGatewayAttachment: member('EC2::VPCGatewayAttachment', {
      VpcId,
      InternetGatewayId: ref('InternetGateway'),
    }),
    PublicRouteTable: member('EC2::RouteTable', { VpcId }),
    PrivateRouteTable: member('EC2::RouteTable', { VpcId }),
    ...Object.fromEntries(subnets),
    NATIP: member('EC2::EIP', { Domain: 'vpc' }),
    NATGateway: member('EC2::NatGateway', {
      AllocationId: attribute('NATIP', 'AllocationId'),
      SubnetId: ref('SubnetPublicA'),
    }),
    PublicSubnetRoute: route(
      'PublicRouteTable',
      { GatewayId: ref('InternetGateway') },
      { DependsOn: ['VPCGatewayAttachment'] },
    ),
    NATPrivateSubnetRoute: route('PrivateRouteTable', { NatGatewayId: ref('NATGateway') }),
  };
}

function clusterTemplate(name, region, { logging, deletionProtection }) {
  const subnets = (reach) => ['A', 'B'].map((zone) => ref(`Subnet${reach}${zone}`));
  const [shared, own] = [
    ref('ClusterSharedNodeSecurityGroup'),
    attribute('ControlPlane', 'ClusterSecurityGroupId'),
  ];
  const ingress = (GroupId, SourceSecurityGroupId) =>
    member('EC2::SecurityGroupIngress', { GroupId, SourceSecurityGroupId, IpProtocol: '-1' });
  const exported = {
    VPC: VpcId,
    ARN: attribute('ControlPlane', 'Arn'),
    ClusterSecurityGroupId: own,
    SharedNodeSecurityGroup: shared,
    SubnetsPublic: { 'Fn::Join': [',', subnets('Public')] },
    SubnetsPrivate: { 'Fn::Join': [',', subnets('Private')] },
  };
  return {
    Resources: {
      ...network(region),
      ControlPlaneSecurityGroup: member('EC2::SecurityGroup', { VpcId, GroupDescription: 'control plane' }),
      ClusterSharedNodeSecurityGroup: member('EC2::SecurityGroup', { VpcId, GroupDescription: 'all nodes' }),
      IngressInterNodeGroupSG: ingress(shared, shared),
      IngressDefaultClusterToNodeSG: ingress(shared, own),
      IngressNodeToDefaultClusterSG: ingress(own, shared),
      ServiceRole: role({ Service: 'eks.amazonaws.com' }, [
        'AmazonEKSClusterPolicy',
        'AmazonEKSVPCResourceController',
      ]),
      ControlPlane: member('EKS::Cluster', {
        Name: name,
        RoleArn: attribute('ServiceRole', 'Arn'),
        AccessConfig: { AuthenticationMode: 'API_AND_CONFIG_MAP' },
        DeletionProtection: deletionProtection,
        Logging: { ClusterLogging: { EnabledTypes: logging ? [{ Type: 'api' }] : [] } },
        ResourcesVpcConfig: {
          SubnetIds: [...subnets('Public'), ...subnets('Private')],
          SecurityGroupIds: [ref('ControlPlaneSecurityGroup')],
        },
      }),
    },
    Outputs: Object.fromEntries(
      Object.entries(exported).map(([key, Value]) => [key, { Value, Export: { Name: inStack(`::${key}`) } }]),
    ),
  };
}

function nodegroupTemplate(cluster, name, size, tags) {
  const imported = (key) => ({ 'Fn::ImportValue': `eksctl-${cluster}-cluster::${key}` });
  const Tags = list({ Name: `${cluster}-${name}-Node`, ...tags });
  return {
    Resources: {
      NodeInstanceRole: role({ Service: 'ec2.amazonaws.com' }, [
        'AmazonEKSWorkerNodePolicy',
        'AmazonEC2ContainerRegistryPullOnly',
      ]),
      LaunchTemplate: member('EC2::LaunchTemplate', {
        LaunchTemplateName: inStack(''),
        LaunchTemplateData: {
          SecurityGroupIds: [imported('ClusterSecurityGroupId')],
          TagSpecifications: ['instance', 'volume', 'network-interface'].map((ResourceType) => ({
            ResourceType,
            Tags,
          })),
        },
      }),
      ManagedNodeGroup: member('EKS::Nodegroup', {
        ClusterName: cluster,
        NodegroupName: name,
        NodeRole: attribute('NodeInstanceRole', 'Arn'),
        InstanceTypes: ['m5.large'],
        LaunchTemplate: { Id: ref('LaunchTemplate') },
        ScalingConfig: { MinSize: size, MaxSize: size, DesiredSize: size },
        Subnets: { 'Fn::Split': [',', imported('SubnetsPublic')] },
        Tags: tags,
      }),
    },
  };
}

const addonTemplate = (provider) => ({
  Resources: {
    Role1: role({ Federated: provider }, ['AmazonEKS_CNI_Policy']),
    Policy1: member('IAM::Policy', {
      PolicyName: inStack('-Policy1'),
      PolicyDocument: READ_ONLY,
      Roles: [ref('Role1')],
    }),
  },
});

export const eksctlMakers = {
  /** `tags` are the configuration's `metadata.tags`. `members` holds the physical ids of all three stacks. */
  async eksctlCluster(
    name,
    tags = {},
    { nodegroup = 'workers', size = 1, logging = true, deletionProtection, isProtected = true } = {},
  ) {
    const stack = (suffix, template, more) =>
      this.stack(
        `eksctl-${name}-${suffix}`,
        template,
        { ...eksctlTags(name), ...tags, ...more },
        { isProtected },
      );
    const clusterStack = await stack(
      'cluster',
      clusterTemplate(name, this.region, { logging, deletionProtection }),
    );
    const { arn, identity, resourcesVpcConfig } = await this.describeCluster(name);
    const oidcProvider = await this.oidcProvider(
      { 'alpha.eksctl.io/cluster-name': name, ...VERSION },
      { url: identity.oidc.issuer },
    );
    const fingerprint = Array.from({ length: 16 }, (_, i) => (i + 160).toString(16)).join(':');
    const keyPair = await this.keyPair({}, { name: `eksctl-${name}-nodegroup-${nodegroup}-${fingerprint}` });
    const ofGroup = {
      'alpha.eksctl.io/nodegroup-name': nodegroup,
      'alpha.eksctl.io/nodegroup-type': 'managed',
    };
    const [nodegroupStack, addonStack] = await Promise.all([
      stack(
        `nodegroup-${nodegroup}`,
        nodegroupTemplate(name, nodegroup, size, { ...ofGroup, ...tags }),
        ofGroup,
      ),
      stack('addon-vpc-cni', addonTemplate(oidcProvider), { 'alpha.eksctl.io/addon-name': 'vpc-cni' }),
    ]);
    const members = Object.assign(
      {},
      ...(await Promise.all([clusterStack, nodegroupStack, addonStack].map((id) => this.members(id)))),
    );
    await this.eks('CreateAddon', {
      clusterName: name,
      addonName: 'vpc-cni',
      serviceAccountRoleArn: roleArn(members.Role1),
    });
    return {
      name,
      arn,
      clusterStack,
      nodegroupStack,
      addonStack,
      members,
      oidcProvider,
      keyPair,
      logGroup: logging ? `/aws/eks/${name}/cluster` : undefined,
      vpc: members.VPC,
      publicSubnet: members.SubnetPublicA,
      privateSubnet: members.SubnetPrivateA,
      nodeGroup: resourcesVpcConfig.clusterSecurityGroupId,
      nodeRole: members.NodeInstanceRole,
    };
  },
};
