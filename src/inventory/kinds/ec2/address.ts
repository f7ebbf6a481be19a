import { DescribeAddressesCommand, ReleaseAddressCommand } from '@aws-sdk/client-ec2';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import type { ListedKind } from '../../resource.js';
import { ec2Kind } from './common.js';

export const address: ListedKind<{ borderGroup?: string; pool: string }> = {
  ...ec2Kind('elastic-ip', undefined),
  actions: ['ec2:DescribeAddresses', 'ec2:ReleaseAddress'],
  inStack: { type: 'AWS::EC2::EIP', physicalIdOf: ({ note = '' }) => note },
  lookups: { idPrefix: 'eipalloc', byId: 'allocation-id' },

  async list(aws, filter) {
    const { Addresses = [] } = await aws.ec2(new DescribeAddressesCommand({ Filters: filter && [filter] }));
    return Addresses.map((item) => ({
      kind: this.name,
      id: item.AllocationId ?? '',
      aliases: present([item.PublicIp]),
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
