import { DeleteSnapshotCommand, DescribeSnapshotsCommand } from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { AwsError } from '../../../aws/errors.js';
import { fromAwsTags } from '../../../aws/tags.js';
import type { Kind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

export const snapshot: Kind = {
  ...ec2Kind('snapshot', undefined),
  actions: ['ec2:DescribeSnapshots', 'ec2:DeleteSnapshot'],
  lookups: { idPrefix: 'snap', byId: 'snapshot-id' },

  async list(aws, filter) {
    const snapshots = await allPages(async (token) => {
      const answer = await aws.ec2(
        new DescribeSnapshotsCommand({ ...page(filter, token), OwnerIds: ['self'] }),
      );
      return [answer.Snapshots, answer.NextToken];
    });
    return snapshots.map(({ SnapshotId = '', Tags, StartTime }) => ({
      kind: this.name,
      id: SnapshotId,
      tags: fromAwsTags(Tags),
      createdAt: StartTime?.getTime(),
    }));
  },

  async remove(aws, { id }) {
    try {
      await aws.ec2(new DeleteSnapshotCommand({ SnapshotId: id }));
    } catch (error) {
      // What uses a snapshot is an image, which cleanup never deletes, so waiting would not help.
      if (error instanceof AwsError && error.code === 'InvalidSnapshot.InUse') error.trouble = 'refused';
      throw error;
    }
  },
};
