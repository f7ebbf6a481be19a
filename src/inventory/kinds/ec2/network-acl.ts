import { DeleteNetworkAclCommand, DescribeNetworkAclsCommand } from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import type { Kind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

export const networkAcl: Kind = {
  ...ec2Kind('network-acl', 'NetworkAcl'),
  actions: ['ec2:DescribeNetworkAcls', 'ec2:DeleteNetworkAcl'],
  lookups: { idPrefix: 'acl', byId: 'network-acl-id', by: { vpc: ['vpc-id'] } },

  async list(aws, filter) {
    const acls = await allPages(async (token) => {
      const answer = await aws.ec2(new DescribeNetworkAclsCommand(page(filter, token)));
      return [answer.NetworkAcls, answer.NextToken];
    });
    return acls.map(({ NetworkAclId = '', Tags, VpcId, IsDefault, Associations = [] }) => ({
      kind: this.name,
      id: NetworkAclId,
      tags: fromAwsTags(Tags),
      vpcIds: present([VpcId]),
      builtIn: IsDefault,
      heldBy: present(Associations.map(({ SubnetId }) => SubnetId)),
    }));
  },

  remove: (aws, { id }) => aws.ec2(new DeleteNetworkAclCommand({ NetworkAclId: id })),
};
