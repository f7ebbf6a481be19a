import { DeleteVpcCommand, DescribeVpcsCommand } from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import type { ListedKind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

export const vpc: ListedKind = {
  ...ec2Kind('vpc', 'VPC'),
  actions: ['ec2:DescribeVpcs', 'ec2:DeleteVpc'],
  lookups: { idPrefix: 'vpc', byId: 'vpc-id', by: { 'dhcp-options': ['dhcp-options-id'] } },

  async list(aws, filter) {
    const vpcs = await allPages(async (token) => {
      const answer = await aws.ec2(new DescribeVpcsCommand(page(filter, token)));
      return [answer.Vpcs, answer.NextToken];
    });
    return vpcs.map(({ VpcId = '', Tags, IsDefault, DhcpOptionsId }) => ({
      kind: this.name,
      id: VpcId,
      tags: fromAwsTags(Tags),
      isDefault: IsDefault,
      holds: present([DhcpOptionsId]),
    }));
  },

  remove: (aws, { id }) => aws.ec2(new DeleteVpcCommand({ VpcId: id })),
};
