import { EC2 } from './ec2-kinds.js';
import { filtersOf } from './ec2-listings.js';
import type { Region } from './region.js';
import type { Rules } from './rule.js';
import { ACCOUNT } from './settings.js';
import { ApiError, notModelled, pageOf, textAt, valuesOf, xmlReply, type Xml } from './wire.js';

type Connection = Record<'serviceId' | 'vpcEndpointId' | 'vpcEndpointState' | 'vpcEndpointOwner', string>;

const FILTERS: Partial<Record<string, keyof Connection>> = {
  'service-id': 'serviceId',
  'vpc-endpoint-id': 'vpcEndpointId',
  'vpc-endpoint-state': 'vpcEndpointState',
  'vpc-endpoint-owner': 'vpcEndpointOwner',
};

const connections = (region: Region): Connection[] =>
  region.all(EC2.endpointService).flatMap((service) =>
    region.where(EC2.endpoint, 'serviceName', textAt(service, 'serviceName') ?? '').map((endpoint) => ({
      serviceId: textAt(service, 'serviceId') ?? '',
      vpcEndpointId: textAt(endpoint, 'vpcEndpointId') ?? '',
      vpcEndpointState: textAt(endpoint, 'state') ?? '',
      vpcEndpointOwner: ACCOUNT,
    })),
  );

const openTo = (region: Region, id: string): string[] =>
  connections(region)
    .filter(({ serviceId, vpcEndpointState }) => serviceId === id && vpcEndpointState === 'available')
    .map(({ vpcEndpointId }) => vpcEndpointId);

const failure = (resourceId: string, code: string, message: string): Xml => ({
  resourceId,
  error: { code, message },
});

/** Endpoint services and their connections. Failures come inside a successful answer. */
export const endpointServiceRules: Rules = {
  DescribeVpcEndpointConnections({ region, call, param }) {
    const tests = filtersOf(call).map(({ name, accepts }) => {
      const field = FILTERS[name];
      if (!field) throw notModelled(`the filter ${name}`);
      return (connection: Connection) => accepts([connection[field]]);
    });
    const matching = connections(region).filter((connection) => tests.every((test) => test(connection)));
    const size = Math.min(Number(param('MaxResults') || 1000), region.settings.pageSize);
    const { page, next } = pageOf(matching, ({ vpcEndpointId }) => vpcEndpointId, param('NextToken'), size);
    return xmlReply(`${call.action}Response`, { vpcEndpointConnectionSet: { item: page }, nextToken: next });
  },

  RejectVpcEndpointConnections({ region, call, param }) {
    const id = param('ServiceId');
    if (!region.get(id))
      throw new ApiError(
        'InvalidVpcEndpointServiceId.NotFound',
        `The Vpc Endpoint Service Id '${id}' does not exist`,
      );
    const [open, asked] = [openTo(region, id), valuesOf(call.params, /^VpcEndpointId\.\d+$/)];
    for (const endpoint of asked)
      if (open.includes(endpoint)) region.correct(endpoint, { state: 'rejected' });
    const item = asked
      .filter((endpoint) => !open.includes(endpoint))
      .map((endpoint) =>
        failure(endpoint, 'InvalidVpcEndpoint.NotFound', `'${endpoint}' is not connected to ${id}`),
      );
    return xmlReply(`${call.action}Response`, { unsuccessful: { item } });
  },

  async DeleteVpcEndpointServiceConfigurations({ region, call }) {
    const item: Xml[] = [];
    for (const id of valuesOf(call.params, /^ServiceId\.\d+$/)) {
      if (!region.get(id))
        item.push(
          failure(
            id,
            'InvalidVpcEndpointService.NotFound',
            `The VpcEndpointService Id '${id}' does not exist`,
          ),
        );
      else if (openTo(region, id).length > 0)
        item.push(
          failure(
            id,
            'ExistingVpcEndpointConnections',
            'Service has existing active VPC Endpoint connections',
          ),
        );
      else await region.write(call.action, { 'ServiceId.1': id });
    }
    return xmlReply(`${call.action}Response`, { unsuccessful: { item } });
  },
};
