import { arnBeside, lastPartOf } from '../../../aws/arns.js';
import { allPages } from '../../../aws/client.js';
import { meaning, unlessGone } from '../../../aws/errors.js';
import { efs } from '../../../aws/services.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { stateOf, type Kind } from '../../resource.js';

const DELETIONS = ['elasticfilesystem:DeleteMountTarget', 'elasticfilesystem:DeleteFileSystem'];

/** It names no VPC, since lying in one does not make its data a cluster's. Its interfaces hold the subnets. */
export const fileSystem: Kind = {
  name: 'file-system',
  scope: 'regional',
  arnTypes: ['elasticfilesystem:file-system/', 'elasticfilesystem:access-point/'],
  actions: ['elasticfilesystem:DescribeFileSystems', 'elasticfilesystem:DescribeMountTargets', ...DELETIONS],
  limits: { actions: DELETIONS },
  isOptional: true,
  signs: /mount target/i,
  inStack: {
    type: 'AWS::EFS::FileSystem',
    idOf: (id, stack) => arnBeside(stack, { service: 'elasticfilesystem', resource: `file-system/${id}` }),
    physicalIdOf: ({ id }) => lastPartOf(id),
    needsClearing: true,
  },
  slow: true,

  catalog: (aws) =>
    allPages(async (Marker) => {
      const answer = await efs(aws, 'DescribeFileSystems', { Marker });
      const entries = answer.FileSystems?.map(({ FileSystemArn = '', Tags }) => ({
        id: FileSystemArn,
        tags: fromAwsTags(Tags),
      }));
      return [entries, answer.NextMarker];
    }),

  async read(aws, id) {
    const { FileSystems: [found] = [] } = await efs(aws, 'DescribeFileSystems', {
      FileSystemId: lastPartOf(id),
    });
    return (
      found && {
        kind: this.name,
        id,
        tags: fromAwsTags(found.Tags),
        state: stateOf(found.LifeCycleState, ['deleting'], ['deleted']),
        createdAt: found.CreationTime?.getTime(),
      }
    );
  },

  // It is "in use", and so tried again, until its mount targets have gone.
  async remove(aws, { id }) {
    const FileSystemId = lastPartOf(id);
    const { MountTargets = [] } = await efs(aws, 'DescribeMountTargets', { FileSystemId, MaxItems: 400 });
    for (const { MountTargetId } of MountTargets.filter(
      ({ LifeCycleState }) => LifeCycleState !== 'deleting',
    ))
      await unlessGone(
        efs(aws, 'DeleteMountTarget', { MountTargetId }).catch(
          meaning('blocked', /LifeCycleState|IncorrectMountTargetState/),
        ),
      );
    await efs(aws, 'DeleteFileSystem', { FileSystemId });
  },
};
