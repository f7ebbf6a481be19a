import {
  DeleteSecurityGroupCommand,
  DescribeSecurityGroupsCommand,
  RevokeSecurityGroupEgressCommand,
  RevokeSecurityGroupIngressCommand,
  type IpPermission,
  type SecurityGroup,
} from '@aws-sdk/client-ec2';
import { allPages, type Aws } from '../../../aws/client.js';
import { unlessGone } from '../../../aws/errors.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import type { Filter, Kind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

const DIRECTIONS = [
  { filter: 'ip-permission.group-id', rules: 'IpPermissions' },
  { filter: 'egress.ip-permission.group-id', rules: 'IpPermissionsEgress' },
] as const;

export const securityGroup: Kind = {
  ...ec2Kind('security-group', undefined, ['security-group', 'security-group-rule']),
  actions: [
    'ec2:DescribeSecurityGroups',
    'ec2:RevokeSecurityGroupIngress',
    'ec2:RevokeSecurityGroupEgress',
    'ec2:DeleteSecurityGroup',
  ],
  inStack: { type: 'AWS::EC2::SecurityGroup', needsClearing: true },
  lookups: { idPrefix: 'sg', byId: 'group-id', by: { vpc: ['vpc-id'] } },

  async list(aws, filter) {
    return (await describe(aws, filter)).map(({ GroupId = '', GroupName, Tags, VpcId }) => ({
      kind: this.name,
      id: GroupId,
      tags: fromAwsTags(Tags),
      note: GroupName,
      vpcIds: present([VpcId]),
      builtIn: GroupName === 'default',
    }));
  },

  /** Each group first clears the rules that name it, wherever they are, so cycles need no order. */
  async remove(aws, { id }, note) {
    await Promise.all(
      DIRECTIONS.map(async ({ filter, rules }) => {
        for (const group of await describe(aws, { Name: filter, Values: [id] })) {
          const IpPermissions = rulesNaming(id, group[rules]);
          if (group.GroupId === id || IpPermissions.length === 0) continue;
          const input = { GroupId: group.GroupId, IpPermissions };
          const revoking: Promise<object> =
            rules === 'IpPermissions'
              ? aws.ec2(new RevokeSecurityGroupIngressCommand(input))
              : aws.ec2(new RevokeSecurityGroupEgressCommand(input));
          if (await unlessGone(revoking))
            note(`revoked the rules of ${group.GroupId ?? ''} that named ${id}`);
        }
      }),
    );
    await aws.ec2(new DeleteSecurityGroupCommand({ GroupId: id }));
  },
};

function describe(aws: Aws, filter: Filter | undefined): Promise<SecurityGroup[]> {
  return allPages(async (token) => {
    const answer = await aws.ec2(new DescribeSecurityGroupsCommand(page(filter, token)));
    return [answer.SecurityGroups, answer.NextToken];
  });
}

/** A permission lists every source for its ports. Only the one source is revoked. */
function rulesNaming(GroupId: string, permissions: IpPermission[] = []): IpPermission[] {
  return permissions
    .filter(({ UserIdGroupPairs }) => UserIdGroupPairs?.some((pair) => pair.GroupId === GroupId))
    .map(({ IpProtocol, FromPort, ToPort }) => ({
      IpProtocol,
      FromPort,
      ToPort,
      UserIdGroupPairs: [{ GroupId }],
    }));
}
