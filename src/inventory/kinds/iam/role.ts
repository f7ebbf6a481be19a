import {
  DeleteRoleCommand,
  DeleteRolePolicyCommand,
  DetachRolePolicyCommand,
  GetAccountAuthorizationDetailsCommand,
  GetRoleCommand,
  ListAttachedRolePoliciesCommand,
  ListInstanceProfilesForRoleCommand,
  ListRolePoliciesCommand,
} from '@aws-sdk/client-iam';
import { identityOf } from '../../../aws/account.js';
import { lastPartOf, parseArn } from '../../../aws/arns.js';
import type { Aws } from '../../../aws/client.js';
import { unlessGone } from '../../../aws/errors.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import type { Kind } from '../../resource.js';
import { iamKind, iamPages, namedInStack, pathless } from './common.js';

const DELETIONS = ['iam:DetachRolePolicy', 'iam:DeleteRolePolicy', 'iam:DeleteRole'];

const attachedTo = (aws: Aws, RoleName: string): Promise<string[]> =>
  iamPages(
    (paging) => aws.iam(new ListAttachedRolePoliciesCommand({ RoleName, ...paging })),
    ({ AttachedPolicies = [] }) => present(AttachedPolicies.map(({ PolicyArn }) => PolicyArn)),
  );

export const role: Kind = {
  ...iamKind,
  name: 'role',
  arnTypes: ['iam:role/'],
  actions: [
    'iam:GetAccountAuthorizationDetails',
    'iam:GetRole',
    'iam:ListInstanceProfilesForRole',
    'iam:ListAttachedRolePolicies',
    'iam:ListRolePolicies',
    ...DELETIONS,
  ],
  limits: { actions: DELETIONS },
  inStack: namedInStack('Role', 'role'),
  isUnindexed: true,

  // This is IAM's only listing of roles that has their tags.
  catalog: (aws) =>
    iamPages(
      (paging) => aws.iam(new GetAccountAuthorizationDetailsCommand({ Filter: ['Role'], ...paging })),
      ({ RoleDetailList }) =>
        RoleDetailList?.map(({ Arn = '', Tags }) => ({ id: Arn, tags: fromAwsTags(Tags) })),
    ),

  async read(aws, asked) {
    const name = lastPartOf(asked);
    const [{ Role }, caller] = await Promise.all([
      aws.iam(new GetRoleCommand({ RoleName: name })),
      identityOf(aws),
    ]);
    const isCaller = parseArn(caller.arn).resource.startsWith(`assumed-role/${name}/`);
    const isLinked = Role?.Path?.startsWith('/aws-service-role/');
    return {
      kind: this.name,
      id: Role?.Arn ?? asked,
      aliases: [pathless(asked, 'role')],
      tags: fromAwsTags(Role?.Tags),
      createdAt: Role?.CreateDate?.getTime(),
      obstacle: present([
        isCaller && 'is the role that cleanup runs as',
        isLinked && 'is linked to an AWS service',
      ])[0],
    };
  },

  async relationsOf(aws, { id }) {
    const RoleName = lastPartOf(id);
    const [heldBy, policies] = await Promise.all([
      iamPages(
        (paging) => aws.iam(new ListInstanceProfilesForRoleCommand({ RoleName, ...paging })),
        ({ InstanceProfiles = [] }) => present(InstanceProfiles.map(({ Arn }) => Arn)),
      ),
      attachedTo(aws, RoleName),
    ]);
    return { heldBy, needs: policies.filter((arn) => parseArn(arn).account !== 'aws') };
  },

  async remove(aws, { id }) {
    const RoleName = lastPartOf(id);
    const [attached, inline] = await Promise.all([
      attachedTo(aws, RoleName),
      iamPages(
        (paging) => aws.iam(new ListRolePoliciesCommand({ RoleName, ...paging })),
        ({ PolicyNames }) => PolicyNames,
      ),
    ]);
    // One at a time: IAM refuses changes to one role side by side.
    for (const PolicyArn of attached)
      await unlessGone(aws.iam(new DetachRolePolicyCommand({ RoleName, PolicyArn })));
    for (const PolicyName of inline)
      await unlessGone(aws.iam(new DeleteRolePolicyCommand({ RoleName, PolicyName })));
    await aws.iam(new DeleteRoleCommand({ RoleName }));
  },
};
