import { DeleteNatGatewayCommand, DescribeNatGatewaysCommand } from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import { stateOf, type ListedKind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

export const natGateway: ListedKind = {
  ...ec2Kind('nat-gateway', 'NatGateway', ['natgateway']),
  actions: ['ec2:DescribeNatGateways', 'ec2:DeleteNatGateway'],
  lookups: { idPrefix: 'nat', byId: 'nat-gateway-id', by: { vpc: ['vpc-id'] } },
  slow: true,

  async list(aws, filter) {
    const gateways = await allPages(async (token) => {
      // This one call spells it `Filter`.
      const { Filters, ...paging } = page(filter, token);
      const answer = await aws.ec2(new DescribeNatGatewaysCommand({ ...paging, Filter: Filters }));
      return [answer.NatGateways, answer.NextToken];
    });
    return gateways.map(
      ({ NatGatewayId = '', Tags, State, VpcId, SubnetId, NatGatewayAddresses = [], CreateTime }) => ({
        kind: this.name,
        id: NatGatewayId,
        tags: fromAwsTags(Tags),
        state: stateOf(State, ['deleting'], ['deleted', 'failed']),
        createdAt: CreateTime?.getTime(),
        vpcIds: present([VpcId]),
        holds: present([SubnetId, ...NatGatewayAddresses.map(({ AllocationId }) => AllocationId)]),
        isPublic: NatGatewayAddresses.some(({ PublicIp }) => PublicIp),
      }),
    );
  },

  remove: (aws, { id }) => aws.ec2(new DeleteNatGatewayCommand({ NatGatewayId: id })),
};
