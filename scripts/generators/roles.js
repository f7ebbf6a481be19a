import { yamlFile } from './actions.js';

const ISSUER = 'token.actions.githubusercontent.com';

const CLEANUP_POLICIES = [
  { Ref: 'CleanupPolicy' },
  { 'Fn::If': ['HasOwnTag', { Ref: 'OwnTagPolicy' }, { Ref: 'AWS::NoValue' }] },
];

const role = (Description, MaxSessionDuration, more) => ({
  Type: 'AWS::IAM::Role',
  Properties: {
    Description,
    MaxSessionDuration,
    AssumeRolePolicyDocument: {
      Version: '2012-10-17',
      Statement: [
        {
          Effect: 'Allow',
          Action: 'sts:AssumeRoleWithWebIdentity',
          Principal: {
            Federated: {
              'Fn::If': [
                'MakesProvider',
                { Ref: 'Provider' },
                { 'Fn::Sub': `arn:\${AWS::Partition}:iam::\${AWS::AccountId}:oidc-provider/${ISSUER}` },
              ],
            },
          },
          Condition: {
            StringEquals: { [`${ISSUER}:aud`]: 'sts.amazonaws.com' },
            // The end of the subject differs between pull requests, branches and schedules.
            StringLike: { [`${ISSUER}:sub`]: { 'Fn::Sub': 'repo:${Repository}:*' } },
          },
        },
      ],
    },
    ManagedPolicyArns: structuredClone(CLEANUP_POLICIES),
    ...more,
  },
});

const without = (policy, { Statement }) => ({
  ...policy,
  Statement: policy.Statement.filter((statement) => !Statement.includes(statement)),
});

export const rolesTemplate = (provisionPolicy, cleanupPolicy, deleteIfTagged) =>
  yamlFile({
    AWSTemplateFormatVersion: '2010-09-09',
    Description: "Roles that one repository's workflows assume through OIDC, for cluster-e2e",
    Parameters: {
      Repository: {
        Type: 'String',
        Description:
          'As in its OIDC subject: owner/name, or owner@id/name@id for a repository created from 2026-07-15',
        AllowedPattern: '^[A-Za-z0-9_.@-]+/[A-Za-z0-9_.@-]+$',
      },
      CreateProvider: {
        Type: 'String',
        Description: "false if the account already has GitHub's OIDC provider",
        AllowedValues: ['true', 'false'],
        Default: 'true',
      },
      OwnTagKey: {
        Type: 'String',
        Description: 'A tag key that your own tool puts on all it makes. Cleanup may then delete what has it',
        AllowedPattern: '^[A-Za-z0-9 _.:/=+@-]*$',
        Default: '',
      },
    },
    Conditions: {
      MakesProvider: { 'Fn::Equals': [{ Ref: 'CreateProvider' }, 'true'] },
      HasOwnTag: { 'Fn::Not': [{ 'Fn::Equals': [{ Ref: 'OwnTagKey' }, ''] }] },
    },
    Resources: {
      Provider: {
        Type: 'AWS::IAM::OIDCProvider',
        Condition: 'MakesProvider',
        Properties: { Url: `https://${ISSUER}`, ClientIdList: ['sts.amazonaws.com'] },
      },
      CleanupPolicy: { Type: 'AWS::IAM::ManagedPolicy', Properties: { PolicyDocument: cleanupPolicy } },
      OwnTagPolicy: {
        Type: 'AWS::IAM::ManagedPolicy',
        Condition: 'HasOwnTag',
        Properties: {
          // As text, since CloudFormation substitutes nothing in a key.
          PolicyDocument: {
            'Fn::Sub': JSON.stringify({
              ...cleanupPolicy,
              Statement: [deleteIfTagged('Own', '${OwnTagKey}')],
            }),
          },
        },
      },
      ProvisionRole: role(
        'Provisions and validates. Its credentials never refresh, so they must outlast the job.',
        4 * 3600,
        {
          Policies: [{ PolicyName: 'cluster-e2e', PolicyDocument: without(provisionPolicy, cleanupPolicy) }],
        },
      ),
      CleanupRole: role('Lists and deletes, and can create nothing but tags.', 3600),
    },
    Outputs: {
      ProvisionRole: { Value: { 'Fn::GetAtt': ['ProvisionRole', 'Arn'] } },
      CleanupRole: { Value: { 'Fn::GetAtt': ['CleanupRole', 'Arn'] } },
    },
  });
