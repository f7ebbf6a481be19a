import { EC2 } from './ec2-kinds.js';
import { giveToService, removeInterface } from './interfaces.js';
import type { Rules } from './rule.js';
import { DELAYS } from './settings.js';
import { ApiError, textAt, textsAt, valuesOf, xmlReply } from './wire.js';

/** NAT gateways and VPC endpoints: deleted slowly, and holding interfaces until they are. */
export const natAndEndpointRules: Rules = {
  CreateNatGateway({ region, param, forward }) {
    const zoneOf = (subnetId: string | undefined): unknown => region.get(subnetId)?.availabilityZone;
    const inZone = region
      .all(EC2.natGateway)
      .filter(
        (nat) => nat.state !== 'deleted' && zoneOf(textAt(nat, 'subnetId')) === zoneOf(param('SubnetId')),
      );
    if (inZone.length >= region.settings.quotas.natGatewaysPerZone) {
      throw new ApiError(
        'NatGatewayLimitExceeded',
        `Performing this operation would exceed the limit of ${inZone.length} NAT gateways`,
      );
    }
    return forward((answer) => {
      const description = `Interface for NAT Gateway ${textAt(answer, 'natGateway.natGatewayId') ?? ''}`;
      for (const id of textsAt(answer, 'natGateway.natGatewayAddressSet.networkInterfaceId')) {
        giveToService(region, id, { description, type: 'nat_gateway', groupIds: [] });
      }
    });
  },

  DeleteNatGateway({ region, param }) {
    const id = param('NatGatewayId');
    const nat = region.get(id);
    if (!nat) throw new ApiError('NatGatewayNotFound', `The Nat Gateway ${id} was not found`);
    if (nat.state === 'available') {
      region.correct(id, { state: 'deleting' });
      region.later(DELAYS.natGateway, async () => {
        await region.ec2('DeleteNatGateway', { NatGatewayId: id });
        for (const eni of textsAt(nat, 'natGatewayAddressSet.networkInterfaceId'))
          await removeInterface(region, eni);
        region.correct(id, { state: 'deleted' });
      });
    }
    return xmlReply('DeleteNatGatewayResponse', { natGatewayId: id });
  },

  CreateVpcEndpoint: ({ region, call, forward }) =>
    forward((answer) => {
      const description = `VPC Endpoint Interface ${textAt(answer, 'vpcEndpoint.vpcEndpointId') ?? ''}`;
      const groupIds = valuesOf(call.params, /^SecurityGroupId\.\d+$/);
      for (const id of textsAt(answer, 'vpcEndpoint.networkInterfaceIdSet'))
        giveToService(region, id, { description, type: 'vpc_endpoint', groupIds });
    }),

  DeleteVpcEndpoints({ region, call }) {
    const ids = valuesOf(call.params, /^VpcEndpointId\.\d+$/);
    for (const id of ids.filter((endpoint) =>
      /^(available|rejected)$/.test(textAt(region.get(endpoint), 'state') ?? ''),
    )) {
      const interfaces = textsAt(region.get(id), 'networkInterfaceIdSet');
      region.correct(id, { state: 'deleting' });
      region.later(interfaces.length > 0 ? DELAYS.endpoint : DELAYS.volume, async () => {
        await region.ec2('DeleteVpcEndpoints', { 'VpcEndpointId.1': id });
        for (const eni of interfaces) region.forget(eni);
        region.correct(id, { state: 'deleted' });
      });
    }
    // Failures come inside a successful answer.
    const item = ids
      .filter((id) => !region.get(id))
      .map((id) => ({
        resourceId: id,
        error: { code: 'InvalidVpcEndpoint.NotFound', message: `The Vpc Endpoint Id '${id}' does not exist` },
      }));
    return xmlReply('DeleteVpcEndpointsResponse', { unsuccessful: { item } });
  },
};
