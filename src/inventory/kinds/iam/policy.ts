import {
  DeletePolicyCommand,
  DeletePolicyVersionCommand,
  GetPolicyCommand,
  ListEntitiesForPolicyCommand,
  ListPoliciesCommand,
  ListPolicyVersionsCommand,
} from '@aws-sdk/client-iam';
import { unlessGone } from '../../../aws/errors.js';
import { fromAwsTags } from '../../../aws/tags.js';
import type { Kind } from '../../resource.js';
import { iamKind, iamPages, pathless } from './common.js';

const DELETIONS = ['iam:DeletePolicyVersion', 'iam:DeletePolicy'];

export const policy: Kind = {
  ...iamKind,
  name: 'policy',
  arnTypes: ['iam:policy/'],
  actions: [
    'iam:ListPolicies',
    'iam:GetPolicy',
    'iam:ListEntitiesForPolicy',
    'iam:ListPolicyVersions',
    ...DELETIONS,
  ],
  limits: { actions: DELETIONS, untagged: ['iam::*:policy/eksctl-*'] },
  inStack: { type: 'AWS::IAM::ManagedPolicy' },

  catalog: (aws) =>
    iamPages(
      (paging) => aws.iam(new ListPoliciesCommand({ Scope: 'Local', ...paging })),
      ({ Policies }) =>
        Policies?.map(({ Arn = '', CreateDate }) => ({ id: Arn, createdAt: CreateDate?.getTime() })),
    ),

  async read(aws, id) {
    const { Policy } = await aws.iam(new GetPolicyCommand({ PolicyArn: id }));
    return { kind: this.name, id, tags: fromAwsTags(Policy?.Tags), createdAt: Policy?.CreateDate?.getTime() };
  },

  // It is never detached: a role that goes lets go of it, and one that stays needs it.
  async relationsOf(aws, { id }) {
    const pages = await iamPages(
      (paging) => aws.iam(new ListEntitiesForPolicyCommand({ PolicyArn: id, ...paging })),
      (answer) => [answer],
    );
    const [other] = pages.flatMap(({ PolicyUsers = [], PolicyGroups = [] }) => [
      ...PolicyUsers.map(({ UserName = '' }) => `user ${UserName}`),
      ...PolicyGroups.map(({ GroupName = '' }) => `group ${GroupName}`),
    ]);
    return {
      heldBy: pages.flatMap(({ PolicyRoles = [] }) =>
        PolicyRoles.map(({ RoleName }) => pathless(id, 'role', RoleName)),
      ),
      obstacle: other && `is attached to ${other}`,
    };
  },

  async remove(aws, { id: PolicyArn }) {
    // A policy has at most five.
    const { Versions = [] } = await aws.iam(new ListPolicyVersionsCommand({ PolicyArn }));
    for (const { VersionId } of Versions.filter(({ IsDefaultVersion }) => !IsDefaultVersion))
      await unlessGone(aws.iam(new DeletePolicyVersionCommand({ PolicyArn, VersionId })));
    await aws.iam(new DeletePolicyCommand({ PolicyArn }));
  },
};
