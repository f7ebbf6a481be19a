import { allow, type Statement } from '../../../aws/policy.js';

/** The provider names a role after its cluster, or with a hash if that is too long. */
const OWN_ROLES = ['arn:*:iam::*:role/e2e-*', 'arn:*:iam::*:role/capa_*'];

/** What the AWS provider calls for an EKS template. */
export const EKS_STATEMENTS: Statement[] = [
  allow('ProviderEks', [
    ...[
      'Associate*',
      'Create*',
      'Delete*',
      'Describe*',
      'Disassociate*',
      'List*',
      'TagResource',
      'UntagResource',
      'Update*',
    ].map((operation) => `eks:${operation}`),
    'ec2:AssociateVpcCidrBlock',
    'ec2:CreateEgressOnlyInternetGateway',
    'ec2:DisassociateVpcCidrBlock',
    'iam:GetPolicy',
    'iam:GetRole',
    'iam:ListAttachedRolePolicies',
  ]),
  allow('ProviderEksImages', ['ssm:GetParameter'], 'arn:*:ssm:*:*:parameter/aws/service/eks/optimized-ami/*'),
  allow(
    'ProviderEksOidc',
    ['iam:CreateOpenIDConnectProvider', 'iam:TagOpenIDConnectProvider'],
    'arn:*:iam::*:oidc-provider/oidc.eks.*',
  ),
  allow('ProviderEksRoles', ['iam:CreateRole', 'iam:PassRole', 'iam:TagRole', 'iam:UntagRole'], OWN_ROLES),
  // With any policy, a role that the run can make would be a way to any right.
  allow('ProviderEksPolicies', ['iam:AttachRolePolicy'], OWN_ROLES, {
    ArnLike: {
      'iam:PolicyARN': [
        'arn:*:iam::aws:policy/AmazonEKS*',
        'arn:*:iam::aws:policy/AmazonEC2ContainerRegistryReadOnly',
      ],
    },
  }),
];
