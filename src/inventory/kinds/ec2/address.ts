import { DescribeAddressesCommand, ReleaseAddressCommand } from '@aws-sdk/client-ec2';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import type { Kind } from '../../resource.js';
import { ec2Kind } from './common.js';

export const address: Kind<{ borderGroup?: string; pool: string }> = {
  ...ec2Kind('elastic-ip'),
  actions: ['ec2:DescribeAddresses', 'ec2:ReleaseAddress'],
  lookups: { idPrefix: 'eipalloc', byId: 'allocation-id' },

  async list(aws, filter) {
    const { Addresses = [] } = await aws.ec2(new DescribeAddressesCommand({ Filters: filter && [filter] }));
    return Addresses.map((item) => ({
      kind: this.name,
      id: item.AllocationId ?? '',
      tags: fromAwsTags(item.Tags),
      note: item.PublicIp,
      // In the default VPC, releasing an address silently takes it from whoever uses it.
      heldBy: present([item.NetworkInterfaceId, item.InstanceId]),
      managed: item.ServiceManaged !== undefined,
      details: { borderGroup: item.NetworkBorderGroup, pool: item.PublicIpv4Pool ?? 'amazon' },
    }));
  },

  remove: (aws, { id, details }) =>
    aws.ec2(new ReleaseAddressCommand({ AllocationId: id, NetworkBorderGroup: details?.borderGroup })),
};
