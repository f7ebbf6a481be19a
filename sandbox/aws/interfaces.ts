import { EC2 } from './ec2-kinds.js';
import type { Region } from './region.js';
import { numbered, textAt, textsAt, type Xml } from './wire.js';

export interface ServiceInterface {
  description: string;
  type: string;
  groupIds: string[];
  /** Whether it maps a public address of AWS's own. */
  isPublic?: boolean;
}

/** Makes an interface as a load balancer or a database does, and returns its id. */
export async function addServiceInterface(
  region: Region,
  SubnetId: string,
  wanted: ServiceInterface,
): Promise<string> {
  const answer = await region.write('CreateNetworkInterface', {
    SubnetId,
    ...numbered('SecurityGroupId', wanted.groupIds),
  });
  const id = textAt(answer, 'networkInterface.networkInterfaceId') ?? '';
  giveToService(region, id, wanted);
  return id;
}

export function giveToService(
  region: Region,
  id: string,
  { description, type, groupIds, isPublic }: ServiceInterface,
): void {
  region.correct(id, {
    description,
    interfaceType: type,
    requesterManaged: 'true',
    status: 'in-use',
    attachment: {
      attachmentId: `ela-attach-${id.slice(4)}`,
      instanceOwnerId: 'amazon-aws',
      status: 'attached',
      deleteOnTermination: 'false',
    },
    groupSet: { item: groupIds.map((groupId) => ({ groupId })) },
    // An address from the range that is reserved for documentation.
    ...(isPublic && { association: { publicIp: '192.0.2.1', ipOwnerId: 'amazon' } }),
  });
}

/** Removes an interface with its owner, which frees the addresses on it. */
export async function removeInterface(region: Region, NetworkInterfaceId: string): Promise<void> {
  for (const address of region.where(EC2.address, 'networkInterfaceId', NetworkInterfaceId))
    await disassociate(region, address);
  if (region.get(NetworkInterfaceId)) await region.ec2('DeleteNetworkInterface', { NetworkInterfaceId });
  region.forget(NetworkInterfaceId);
}

export async function disassociate(region: Region, address: Xml): Promise<void> {
  for (const AssociationId of textsAt(address, 'associationId'))
    await region.ec2('DisassociateAddress', { AssociationId });
  await region.refresh(textAt(address, 'allocationId') ?? '');
}
