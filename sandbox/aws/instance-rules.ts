import { EC2 } from './ec2-kinds.js';
import { disassociate, removeInterface } from './interfaces.js';
import { tagsOf, type Region } from './region.js';
import type { Rules } from './rule.js';
import { ACCOUNT, DELAYS, HOME_REGION } from './settings.js';
import { addTags, applyTagSpecification } from './tag-rules.js';
import { nodesAt, ApiError, textAt, textsAt, valuesOf, xmlReply } from './wire.js';

const SHUTTING_DOWN = { code: '32', name: 'shutting-down' };

export const instanceRules: Rules = {
  // Only the types for accelerated computing have one. The cloud controller asks of every node.
  DescribeInstanceTopology: () => xmlReply('DescribeInstanceTopologyResponse', { instanceSet: '' }),

  async RunInstances({ region, call, param, forward }) {
    const arn = await profileArn(region, param('IamInstanceProfile.Name'));
    return forward(async (answer) => {
      for (const id of textsAt(answer, 'instancesSet.instanceId')) {
        correctLaunch(region, id);
        if (arn) region.correct(id, { iamInstanceProfile: { arn } });
        // moto drops this parameter.
        if (call.params.get('DisableApiTermination') === 'true') {
          await region.ec2('ModifyInstanceAttribute', {
            InstanceId: id,
            'DisableApiTermination.Value': 'true',
          });
        }
        await applyTagSpecification(
          region,
          call,
          'network-interface',
          textsAt(region.get(id), 'networkInterfaceSet.networkInterfaceId'),
        );
        region.instances.emit('launched', id, region);
      }
    });
  },

  RequestSpotInstances: ({ region, forward }) =>
    forward((answer) => {
      for (const request of nodesAt(answer, 'spotInstanceRequestSet')) {
        const id = textAt(request, 'instanceId') ?? '';
        correctLaunch(region, id);
        region.correct(id, { spotInstanceRequestId: request.spotInstanceRequestId });
        region.instances.emit('launched', id, region);
      }
    }),

  // moto forgets a cancelled request. AWS goes on listing it, and lets its instance run.
  CancelSpotInstanceRequests({ region, call }) {
    const ids = valuesOf(call.params, /^SpotInstanceRequestId\.\d+$/);
    const unknown = ids.find((id) => !region.get(id));
    if (unknown)
      throw new ApiError(
        'InvalidSpotInstanceRequestID.NotFound',
        `The spot instance request ID '${unknown}' does not exist`,
      );
    for (const id of ids) region.correct(id, { state: 'cancelled' });
    const item = ids.map((spotInstanceRequestId) => ({ spotInstanceRequestId, state: 'cancelled' }));
    return xmlReply('CancelSpotInstanceRequestsResponse', { spotInstanceRequestSet: { item } });
  },

  async TerminateInstances({ region, call }) {
    const ids = valuesOf(call.params, /^InstanceId\.\d+$/);
    for (const InstanceId of ids) {
      for (const Attribute of ['disableApiTermination', 'disableApiStop']) {
        const answer = await region.ec2('DescribeInstanceAttribute', { InstanceId, Attribute });
        if (textAt(answer, `${Attribute}.value`)?.toLowerCase() !== 'true') continue;
        throw new ApiError(
          'OperationNotPermitted',
          `The instance '${InstanceId}' may not be terminated. Modify its '${Attribute}' instance attribute and try again.`,
        );
      }
    }
    for (const id of ids.filter((instance) => beginTermination(region, instance))) {
      region.later(DELAYS.instance, async () => {
        await region.ec2('TerminateInstances', { 'InstanceId.1': id });
        await finishTermination(region, id);
        // An Auto Scaling group replaces its member.
        if ('aws:autoscaling:groupName' in tagsOf(region.get(id) ?? {})) await adoptNewInstances(region);
      });
    }
    const item = ids.map((instanceId) => ({
      instanceId,
      currentState: region.get(instanceId)?.instanceState,
    }));
    return xmlReply('TerminateInstancesResponse', { instancesSet: { item } });
  },

  DeleteVolume({ region, param, forward }) {
    const id = param('VolumeId');
    const status = textAt(region.get(id), 'status');
    if (status === 'deleting') throw new ApiError('IncorrectState', `The volume '${id}' is 'deleting'.`);
    if (status !== 'available') return forward();
    region.correct(id, { status: 'deleting' });
    region.later(DELAYS.volume, () => region.write('DeleteVolume', { VolumeId: id }));
    return xmlReply('DeleteVolumeResponse', { return: 'true' });
  },
};

/** moto shows the primary interface and the root volume as outliving the instance, and omits its groups. */
function correctLaunch(region: Region, instanceId: string): void {
  const instance = region.get(instanceId);
  for (const id of textsAt(instance, 'networkInterfaceSet.networkInterfaceId')) {
    const [attachment] = nodesAt(region.get(id), 'attachment');
    region.correct(id, { attachment: { ...attachment, deleteOnTermination: 'true' } });
    region.correct(instanceId, { groupSet: region.get(id)?.groupSet });
  }
  for (const disk of nodesAt(instance, 'blockDeviceMapping.ebs').filter(
    (ebs) => ebs.deleteOnTermination === 'true',
  )) {
    const id = textAt(disk, 'volumeId') ?? '';
    const item = nodesAt(region.get(id), 'attachmentSet').map((attachment) => ({
      ...attachment,
      deleteOnTermination: 'true',
    }));
    region.correct(id, { attachmentSet: { item } });
  }
}

/** Takes in the instances that moto has launched by itself. */
export async function adoptNewInstances(region: Region): Promise<void> {
  const known = new Set(region.all(EC2.instance).flatMap((instance) => textsAt(instance, 'instanceId')));
  for (const id of await region.load(EC2.instance)) {
    if (known.has(id)) continue;
    await region.refreshAfter('RunInstances', '', JSON.stringify(region.get(id)));
    correctLaunch(region, id);
    await applyLaunchTemplate(region, id);
    region.instances.emit('launched', id, region);
  }
}

/** moto gives a group's instance its template's image and user data, but not its profile, metadata options, groups or other tags. */
async function applyLaunchTemplate(region: Region, id: string): Promise<void> {
  const tags = tagsOf(region.get(id) ?? {});
  const LaunchTemplateId = tags['aws:ec2launchtemplate:id'];
  if (LaunchTemplateId === undefined || !region.get(LaunchTemplateId)) return;
  const answer = await region.ec2('DescribeLaunchTemplateVersions', {
    LaunchTemplateId,
    'LaunchTemplateVersion.1': tags['aws:ec2launchtemplate:version'] ?? '1',
  });
  const [data] = nodesAt(answer, 'launchTemplateVersionSet.launchTemplateData');
  const name = textAt(data, 'iamInstanceProfile.name');
  const arn = name
    ? `arn:aws:iam::${ACCOUNT}:instance-profile/${name}`
    : textAt(data, 'iamInstanceProfile.arn');
  const [defaults, asked] = [region.get(id), data].map((holder) => nodesAt(holder, 'metadataOptions')[0]);
  region.correct(id, {
    metadataOptions: { ...defaults, ...asked },
    ...(arn && { iamInstanceProfile: { arn } }),
  });
  const parts: Partial<Record<string, string[]>> = {
    'network-interface': textsAt(region.get(id), 'networkInterfaceSet.networkInterfaceId'),
    volume: textsAt(region.get(id), 'blockDeviceMapping.ebs.volumeId'),
  };
  for (const specification of nodesAt(data, 'tagSpecificationSet'))
    await addTags(region, parts[textAt(specification, 'resourceType') ?? ''] ?? [], tagsOf(specification));
  const item = textsAt(data, 'securityGroupIdSet').map((groupId) => ({ groupId }));
  if (item.length > 0)
    for (const holder of [id, ...(parts['network-interface'] ?? [])])
      region.correct(holder, { groupSet: { item } });
}

/** moto answers with IAM's error, where EC2 has one of its own. */
async function profileArn(region: Region, InstanceProfileName: string): Promise<string | undefined> {
  if (InstanceProfileName === '') return undefined;
  const answer = await region.moto
    .ask('iam', HOME_REGION, 'GetInstanceProfile', { InstanceProfileName })
    .catch((error: unknown) => {
      if (!(error instanceof ApiError) || error.code !== 'NoSuchEntity') throw error;
      throw new ApiError(
        'InvalidParameterValue',
        `Value (${InstanceProfileName}) for parameter iamInstanceProfile.name is invalid. Invalid IAM Instance Profile name`,
      );
    });
  return textAt(answer, 'GetInstanceProfileResult.InstanceProfile.Arn');
}

/** Returns whether it was still running. */
export function beginTermination(region: Region, id: string): boolean {
  if (['shutting-down', 'terminated'].includes(textAt(region.get(id), 'instanceState.name') ?? ''))
    return false;
  region.correct(id, { instanceState: SHUTTING_DOWN });
  return true;
}

/** moto leaves a terminated instance its interfaces, its addresses and its place in the VPC. */
export async function finishTermination(region: Region, id: string): Promise<void> {
  for (const address of region.where(EC2.address, 'instanceId', id)) await disassociate(region, address);
  for (const networkInterface of region.where(EC2.networkInterface, 'attachment.instanceId', id)) {
    const interfaceId = textAt(networkInterface, 'networkInterfaceId') ?? '';
    if (textAt(networkInterface, 'attachment.deleteOnTermination') === 'true')
      await removeInterface(region, interfaceId);
    else region.correct(interfaceId, { status: 'available', attachment: undefined });
  }
  for (const volume of region.where(EC2.volume, 'attachmentSet.instanceId', id))
    await region.refresh(textAt(volume, 'volumeId') ?? '');
  // A persistent request opens again. Here it then waits for capacity for ever.
  for (const request of region
    .where(EC2.spotRequest, 'instanceId', id)
    .filter(({ state }) => state === 'active')) {
    const next =
      request.type === 'persistent' ? { state: 'open', instanceId: undefined } : { state: 'closed' };
    region.correct(textAt(request, 'spotInstanceRequestId') ?? '', next);
  }
  const cleared = ['vpcId', 'subnetId', 'ipAddress', 'groupSet', 'networkInterfaceSet', 'blockDeviceMapping'];
  region.correct(id, {
    ...Object.fromEntries(cleared.map((name) => [name, undefined])),
    instanceState: { code: '48', name: 'terminated' },
  });
  region.instances.emit('terminated', id, region);
}
