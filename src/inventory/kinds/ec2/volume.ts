import { DeleteVolumeCommand, DescribeVolumesCommand } from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import { stateOf, type ListedKind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

export const volume: ListedKind = {
  ...ec2Kind('volume', 'Volume'),
  actions: ['ec2:DescribeVolumes', 'ec2:DeleteVolume'],
  lookups: { idPrefix: 'vol', byId: 'volume-id', by: { instance: ['attachment.instance-id'] } },
  slow: true,

  async list(aws, filter) {
    const volumes = await allPages(async (token) => {
      const answer = await aws.ec2(
        new DescribeVolumesCommand({ ...page(filter, token, 500), IncludeManagedResources: true }),
      );
      return [answer.Volumes, answer.NextToken];
    });
    return volumes.map(({ VolumeId = '', Tags, State, CreateTime, Attachments = [] }) => {
      const attached = Attachments.filter((attachment) => attachment.State !== 'detached');
      return {
        kind: this.name,
        id: VolumeId,
        tags: fromAwsTags(Tags),
        state: stateOf(State, ['deleting'], ['deleted']),
        createdAt: CreateTime?.getTime(),
        heldBy: present(attached.map(({ InstanceId }) => InstanceId)),
        // Terminating such an instance would destroy the volume.
        needs: present(
          attached.map(({ InstanceId, DeleteOnTermination }) => DeleteOnTermination && InstanceId),
        ),
      };
    });
  },

  remove: (aws, { id }) => aws.ec2(new DeleteVolumeCommand({ VolumeId: id })),
};
