import {
  DeleteInstanceProfileCommand,
  GetInstanceProfileCommand,
  ListInstanceProfilesCommand,
  RemoveRoleFromInstanceProfileCommand,
} from '@aws-sdk/client-iam';
import { lastPartOf } from '../../../aws/arns.js';
import { unlessGone } from '../../../aws/errors.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import type { Kind, Resource } from '../../resource.js';
import { iamKind, iamPages, namedInStack, pathless } from './common.js';

const DELETIONS = ['iam:RemoveRoleFromInstanceProfile', 'iam:DeleteInstanceProfile'];

/** EKS makes one, with no tags, for the role of each managed node group. */
export const isNodeGroupsProfile = ({ id }: Resource): boolean =>
  /:instance-profile\/eks-(.+-)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(id);

export const instanceProfile: Kind = {
  ...iamKind,
  name: 'instance-profile',
  arnTypes: ['iam:instance-profile/'],
  actions: ['iam:ListInstanceProfiles', 'iam:GetInstanceProfile', ...DELETIONS],
  limits: { actions: DELETIONS, untagged: ['iam::*:instance-profile/eksctl-*'] },
  inStack: namedInStack('InstanceProfile', 'instance-profile'),

  catalog: (aws) =>
    iamPages(
      (paging) => aws.iam(new ListInstanceProfilesCommand(paging)),
      ({ InstanceProfiles }) =>
        InstanceProfiles?.map(({ Arn = '', CreateDate }) => ({ id: Arn, createdAt: CreateDate?.getTime() })),
    ),

  async read(aws, asked) {
    const { InstanceProfile: profile } = await aws.iam(
      new GetInstanceProfileCommand({ InstanceProfileName: lastPartOf(asked) }),
    );
    return {
      kind: this.name,
      id: profile?.Arn ?? asked,
      aliases: [pathless(asked, 'instance-profile')],
      tags: fromAwsTags(profile?.Tags),
      createdAt: profile?.CreateDate?.getTime(),
      holds: present((profile?.Roles ?? []).map(({ Arn }) => Arn)),
    };
  },

  async remove(aws, { id, holds = [] }) {
    const InstanceProfileName = lastPartOf(id);
    for (const RoleName of holds.map(lastPartOf))
      await unlessGone(aws.iam(new RemoveRoleFromInstanceProfileCommand({ InstanceProfileName, RoleName })));
    await aws.iam(new DeleteInstanceProfileCommand({ InstanceProfileName }));
  },
};
