import { DeleteVpcEndpointsCommand, DescribeVpcEndpointsCommand } from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { AwsError } from '../../../aws/errors.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import { stateOf, type Kind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

export const vpcEndpoint: Kind = {
  ...ec2Kind('vpc-endpoint', 'VPCEndpoint'),
  actions: ['ec2:DescribeVpcEndpoints', 'ec2:DeleteVpcEndpoints'],
  lookups: { idPrefix: 'vpce', byId: 'vpc-endpoint-id', by: { vpc: ['vpc-id'] } },
  slow: true,

  async list(aws, filter) {
    const endpoints = await allPages(async (token) => {
      const answer = await aws.ec2(new DescribeVpcEndpointsCommand(page(filter, token)));
      return [answer.VpcEndpoints, answer.NextToken];
    });
    return endpoints.map(({ SubnetIds = [], RouteTableIds = [], Groups = [], ...item }) => ({
      kind: this.name,
      id: item.VpcEndpointId ?? '',
      tags: fromAwsTags(item.Tags),
      note: item.ServiceName,
      state: stateOf(item.State, ['deleting'], ['deleted']),
      createdAt: item.CreationTimestamp?.getTime(),
      vpcIds: present([item.VpcId]),
      holds: present([...SubnetIds, ...RouteTableIds, ...Groups.map(({ GroupId }) => GroupId)]),
      servesVpc: true,
    }));
  },

  // AWS allows about one such call in three seconds, and reports failures inside a successful answer.
  async removeMany(aws, endpoints) {
    const ids = endpoints.map(({ id }) => id);
    try {
      const { Unsuccessful = [] } = await aws.ec2(new DeleteVpcEndpointsCommand({ VpcEndpointIds: ids }));
      return new Map(
        Unsuccessful.map(({ ResourceId = '', Error: failure }) => [
          ResourceId,
          new AwsError('ec2:DeleteVpcEndpoints', failure?.Code ?? 'Unsuccessful', failure?.Message ?? ''),
        ]),
      );
    } catch (error) {
      if (!(error instanceof AwsError && error.trouble === 'gone' && ids.length > 1)) throw error;
      // Only those that the error names are gone. The others are tried again without them.
      const untried = new AwsError(error.action, error.code, 'an endpoint in the same call was not found');
      untried.trouble = 'blocked';
      const named: string[] = error.message.match(/vpce-\w+/g) ?? [];
      return new Map(ids.map((id) => [id, named.includes(id) ? error : untried]));
    }
  },
};
