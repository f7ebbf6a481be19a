import { DeleteVpcPeeringConnectionCommand, DescribeVpcPeeringConnectionsCommand } from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import { stateOf, type Kind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

export const vpcPeering: Kind = {
  ...ec2Kind('vpc-peering-connection', 'VPCPeeringConnection'),
  actions: ['ec2:DescribeVpcPeeringConnections', 'ec2:DeleteVpcPeeringConnection'],
  lookups: {
    idPrefix: 'pcx',
    byId: 'vpc-peering-connection-id',
    by: { vpc: ['requester-vpc-info.vpc-id', 'accepter-vpc-info.vpc-id'] },
  },

  async list(aws, filter) {
    const peerings = await allPages(async (token) => {
      const answer = await aws.ec2(new DescribeVpcPeeringConnectionsCommand(page(filter, token)));
      return [answer.VpcPeeringConnections, answer.NextToken];
    });
    return peerings.map(
      ({ VpcPeeringConnectionId = '', Tags, Status, RequesterVpcInfo, AccepterVpcInfo }) => ({
        kind: this.name,
        id: VpcPeeringConnectionId,
        tags: fromAwsTags(Tags),
        state: stateOf(Status?.Code, ['deleting'], ['deleted', 'failed', 'rejected', 'expired']),
        // Until it is accepted it is the requester's alone: nobody else may delete it.
        vpcIds: present([
          RequesterVpcInfo?.VpcId,
          Status?.Code !== 'pending-acceptance' && AccepterVpcInfo?.VpcId,
        ]),
      }),
    );
  },

  remove: (aws, { id }) => aws.ec2(new DeleteVpcPeeringConnectionCommand({ VpcPeeringConnectionId: id })),
};
