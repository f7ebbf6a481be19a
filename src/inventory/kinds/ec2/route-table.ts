import {
  DeleteRouteTableCommand,
  DescribeRouteTablesCommand,
  DisassociateRouteTableCommand,
} from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { unlessGone } from '../../../aws/errors.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import type { Kind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

export const routeTable: Kind<{ associationIds: string[] }> = {
  ...ec2Kind('route-table', 'RouteTable'),
  actions: ['ec2:DescribeRouteTables', 'ec2:DisassociateRouteTable', 'ec2:DeleteRouteTable'],
  lookups: { idPrefix: 'rtb', byId: 'route-table-id', by: { vpc: ['vpc-id'] } },

  async list(aws, filter) {
    const tables = await allPages(async (token) => {
      const answer = await aws.ec2(new DescribeRouteTablesCommand(page(filter, token, 100)));
      return [answer.RouteTables, answer.NextToken];
    });
    return tables.map(({ RouteTableId = '', Tags, VpcId, Associations = [], Routes = [] }) => ({
      kind: this.name,
      id: RouteTableId,
      tags: fromAwsTags(Tags),
      vpcIds: present([VpcId]),
      builtIn: Associations.some(({ Main }) => Main),
      neededBy: present(Associations.flatMap(({ SubnetId, GatewayId }) => [SubnetId, GatewayId])),
      // Cleanup neither lists nor deletes virtual private gateways, so one that uses the table stays.
      obstacle: present(
        Associations.map(({ GatewayId }) => GatewayId?.startsWith('vgw-') && `is held by ${GatewayId}`),
      )[0],
      needs: present(
        Routes.flatMap((route) => [
          route.GatewayId,
          route.NatGatewayId,
          route.EgressOnlyInternetGatewayId,
          route.VpcPeeringConnectionId,
          route.InstanceId,
        ]),
      ),
      details: { associationIds: present(Associations.map((item) => item.RouteTableAssociationId)) },
    }));
  },

  async remove(aws, { id, details }) {
    for (const AssociationId of details?.associationIds ?? []) {
      await unlessGone(aws.ec2(new DisassociateRouteTableCommand({ AssociationId })));
    }
    await aws.ec2(new DeleteRouteTableCommand({ RouteTableId: id }));
  },
};
