import { allow, cleanupPolicy, policyOf, type Policy } from '../cleanup/policy.js';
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

/** It includes the cleanup policy: the provider deletes what it made, and `run` and the root action sweep. */
export const provisionPolicy: Policy = policyOf(
  ...cleanupPolicy.Statement,
  allow('Preflight', PREFLIGHT_ACTIONS),
  allow('Provision', PROVIDER_ACTIONS),
  allow('PassNodeRole', ['iam:PassRole'], 'arn:*:iam::*:role/*.cluster-api-provider-aws.sigs.k8s.io'),
  allow('FirstLoadBalancer', ['iam:CreateServiceLinkedRole'], '*', {
    StringEquals: { 'iam:AWSServiceName': 'elasticloadbalancing.amazonaws.com' },
  }),
);
