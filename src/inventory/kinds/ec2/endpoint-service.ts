import {
  DeleteVpcEndpointServiceConfigurationsCommand,
  DescribeVpcEndpointConnectionsCommand,
  DescribeVpcEndpointServiceConfigurationsCommand,
  RejectVpcEndpointConnectionsCommand,
} from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { AwsError } from '../../../aws/errors.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import { stateOf, type Kind } from '../../resource.js';
import { idInArn } from '../elb/tags.js';
import { ec2Kind, page } from './common.js';

/** EC2 has no such filter, so all are listed. */
const BY_LOAD_BALANCER = 'load-balancer';
const DELETION = 'ec2:DeleteVpcEndpointServiceConfigurations';

export const endpointService: Kind = {
  ...ec2Kind('endpoint-service', 'VPCEndpointService', ['vpc-endpoint-service']),
  actions: [
    'ec2:DescribeVpcEndpointServiceConfigurations',
    'ec2:DescribeVpcEndpointConnections',
    'ec2:RejectVpcEndpointConnections',
    DELETION,
  ],
  isOptional: true,
  lookups: { idPrefix: 'vpce-svc', byId: 'service-id', by: { 'load-balancer': [BY_LOAD_BALANCER] } },

  async list(aws, filter) {
    const services = await allPages(async (token) => {
      const input = page(filter?.Name === BY_LOAD_BALANCER ? undefined : filter, token);
      const answer = await aws.ec2(new DescribeVpcEndpointServiceConfigurationsCommand(input));
      return [answer.ServiceConfigurations, answer.NextToken];
    });
    return services.map(({ NetworkLoadBalancerArns = [], GatewayLoadBalancerArns = [], ...item }) => ({
      kind: this.name,
      id: item.ServiceId ?? '',
      tags: fromAwsTags(item.Tags),
      state: stateOf(item.ServiceState, ['deleting'], ['deleted']),
      holds: [...NetworkLoadBalancerArns, ...GatewayLoadBalancerArns].map(idInArn),
    }));
  },

  async remove(aws, { id }, note) {
    const connections = await allPages(async (token) => {
      const input = page({ Name: 'service-id', Values: [id] }, token);
      const answer = await aws.ec2(new DescribeVpcEndpointConnectionsCommand(input));
      return [answer.VpcEndpointConnections, answer.NextToken];
    });
    const VpcEndpointIds = present(
      connections.map((one) => /^(available|pending)/i.test(one.VpcEndpointState ?? '') && one.VpcEndpointId),
    );
    if (VpcEndpointIds.length > 0) {
      await aws.ec2(new RejectVpcEndpointConnectionsCommand({ ServiceId: id, VpcEndpointIds }));
      note(`rejected the connections of ${VpcEndpointIds.join(', ')} to ${id}`);
    }
    // A failure comes inside a successful answer.
    const { Unsuccessful: [failed] = [] } = await aws.ec2(
      new DeleteVpcEndpointServiceConfigurationsCommand({ ServiceIds: [id] }),
    );
    if (failed)
      throw new AwsError(DELETION, failed.Error?.Code ?? 'Unsuccessful', failed.Error?.Message ?? '');
  },
};
