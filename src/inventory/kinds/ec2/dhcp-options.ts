import { DeleteDhcpOptionsCommand, DescribeDhcpOptionsCommand } from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import type { Kind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

/** Often shared by many VPCs, so a set lies in none of them and goes only by its own tags. */
export const dhcpOptions: Kind = {
  ...ec2Kind('dhcp-options', 'DHCPOptions'),
  actions: ['ec2:DescribeDhcpOptions', 'ec2:DeleteDhcpOptions'],
  lookups: { idPrefix: 'dopt', byId: 'dhcp-options-id' },

  async list(aws, filter) {
    const sets = await allPages(async (token) => {
      const answer = await aws.ec2(new DescribeDhcpOptionsCommand(page(filter, token)));
      return [answer.DhcpOptions, answer.NextToken];
    });
    return sets.map(({ DhcpOptionsId = '', Tags }) => ({
      kind: this.name,
      id: DhcpOptionsId,
      tags: fromAwsTags(Tags),
    }));
  },

  remove: (aws, { id }) => aws.ec2(new DeleteDhcpOptionsCommand({ DhcpOptionsId: id })),
};
