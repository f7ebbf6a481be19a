import { BOOTSTRAP_SECRET_PREFIX } from '../../inventory/kinds/secrets-manager/bootstrap-secret.js';
import { allow, policyOf, type Policy } from '../../aws/policy.js';
import { STORE_KUBECONFIG } from '../../cluster/stored-kubeconfig.js';
import { cleanupPolicy } from '../../inventory/policy.js';
import { EKS_STATEMENTS } from './eks/policy.js';
import { PREFLIGHT_ACTIONS } from './preflight.js';

/** The run's credentials are also the AWS provider's. These are its calls for the built-in templates. */
const PROVIDER_ACTIONS = [
  ...[
    'AllocateAddress',
    'AssociateRouteTable',
    'AttachInternetGateway',
    'AuthorizeSecurityGroupIngress',
    'CreateInternetGateway',
    'CreateNatGateway',
    'CreateRoute',
    'CreateRouteTable',
    'CreateSecurityGroup',
    'CreateSubnet',
    'CreateVpc',
    'DescribeAccountAttributes',
    'DescribeAvailabilityZones',
    'DescribeImages',
    'DescribeInstanceTypes',
    'DescribeKeyPairs',
    'DescribeNetworkInterfaceAttribute',
    'DescribeVpcAttribute',
    'DisassociateAddress',
    'GetSecurityGroupsForVpc',
    'ModifyInstanceAttribute',
    'ModifyInstanceMetadataOptions',
    'ModifyNetworkInterfaceAttribute',
    'ModifySubnetAttribute',
    'ModifyVpcAttribute',
    'ReplaceRoute',
    'RunInstances',
  ].map((operation) => `ec2:${operation}`),
  ...[
    'AddTags',
    'ApplySecurityGroupsToLoadBalancer',
    'AttachLoadBalancerToSubnets',
    'ConfigureHealthCheck',
    'CreateLoadBalancer',
    'DeregisterInstancesFromLoadBalancer',
    'ModifyLoadBalancerAttributes',
    'RegisterInstancesWithLoadBalancer',
    'RemoveTags',
  ].map((operation) => `elasticloadbalancing:${operation}`),
];

/** What it also calls for a user's template: network load balancers, machine pools. */
const TEMPLATE_ACTIONS = [
  ...[
    'CreateLaunchTemplate',
    'CreateLaunchTemplateVersion',
    'DeleteLaunchTemplateVersions',
    'DescribeLaunchTemplateVersions',
  ].map((operation) => `ec2:${operation}`),
  ...[
    'CreateListener',
    'CreateTargetGroup',
    'DeleteListener',
    'DeregisterTargets',
    'DescribeListeners',
    'DescribeTargetHealth',
    'ModifyTargetGroupAttributes',
    'RegisterTargets',
    'SetSecurityGroups',
    'SetSubnets',
  ].map((operation) => `elasticloadbalancing:${operation}`),
  ...[
    'CancelInstanceRefresh',
    'CreateAutoScalingGroup',
    'CreateOrUpdateTags',
    'DeleteLifecycleHook',
    'DeleteTags',
    'DescribeInstanceRefreshes',
    'DescribeLifecycleHooks',
    'PutLifecycleHook',
    'StartInstanceRefresh',
    'UpdateAutoScalingGroup',
  ].map((operation) => `autoscaling:${operation}`),
];

/** It includes the cleanup policy: the provider deletes what it made, and `run` and the root action sweep. */
export const provisionPolicy: Policy = policyOf(
  ...cleanupPolicy.Statement,
  allow('Preflight', PREFLIGHT_ACTIONS),
  allow('Provision', PROVIDER_ACTIONS),
  allow('ProvisionOwnTemplates', TEMPLATE_ACTIONS),
  ...EKS_STATEMENTS,
  STORE_KUBECONFIG,
  allow(
    'PassUserData',
    ['secretsmanager:CreateSecret', 'secretsmanager:TagResource'],
    `arn:*:secretsmanager:*:*:secret:${BOOTSTRAP_SECRET_PREFIX}*`,
  ),
  allow('PassNodeRole', ['iam:PassRole'], 'arn:*:iam::*:role/*.cluster-api-provider-aws.sigs.k8s.io'),
  allow('FirstUseOfAService', ['iam:CreateServiceLinkedRole'], '*', {
    StringEquals: {
      'iam:AWSServiceName': [
        'autoscaling.amazonaws.com',
        'eks.amazonaws.com',
        'eks-fargate.amazonaws.com',
        'eks-nodegroup.amazonaws.com',
        'elasticloadbalancing.amazonaws.com',
      ],
    },
  }),
);
