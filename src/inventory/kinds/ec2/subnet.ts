import { DeleteSubnetCommand, DescribeSubnetsCommand } from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import type { Kind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

export const subnet: Kind = {
  ...ec2Kind('subnet', 'Subnet'),
  actions: ['ec2:DescribeSubnets', 'ec2:DeleteSubnet'],
  lookups: { idPrefix: 'subnet', byId: 'subnet-id', by: { vpc: ['vpc-id'] } },

  async list(aws, filter) {
    const subnets = await allPages(async (token) => {
      const answer = await aws.ec2(new DescribeSubnetsCommand(page(filter, token)));
      return [answer.Subnets, answer.NextToken];
    });
    return subnets.map(({ SubnetId = '', Tags, VpcId, DefaultForAz }) => ({
      kind: this.name,
      id: SubnetId,
      tags: fromAwsTags(Tags),
      vpcIds: present([VpcId]),
      isDefault: DefaultForAz,
    }));
  },

  remove: (aws, { id }) => aws.ec2(new DeleteSubnetCommand({ SubnetId: id })),
};
