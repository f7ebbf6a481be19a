import {
  DeleteAutoScalingGroupCommand,
  DescribeAutoScalingGroupsCommand,
} from '@aws-sdk/client-auto-scaling';
import { allPages } from '../../../aws/client.js';
import { AwsError } from '../../../aws/errors.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import type { Kind } from '../../resource.js';

export const autoScalingGroup: Kind<{ name: string }> = {
  name: 'auto-scaling-group',
  scope: 'regional',
  arnTypes: ['autoscaling:autoScalingGroup:'],
  actions: ['autoscaling:DescribeAutoScalingGroups', 'autoscaling:DeleteAutoScalingGroup'],
  inStack: {
    type: 'AWS::AutoScaling::AutoScalingGroup',
    idOf: (name) => `autoScalingGroup/${name}`,
    physicalIdOf: ({ id }) => id.slice(id.indexOf('/') + 1),
  },
  isUnindexed: true,
  slow: true,
  // It holds its instances only because it would replace them, which it stops doing at once.
  releasesEarly: true,

  async list(aws) {
    const groups = await allPages(async (NextToken) => {
      const answer = await aws.autoScaling(
        new DescribeAutoScalingGroupsCommand({ NextToken, MaxRecords: 100 }),
      );
      return [answer.AutoScalingGroups, answer.NextToken];
    });
    return groups.map(({ AutoScalingGroupName: name = '', DeletionProtection = 'none', ...item }) => {
      const members = present((item.Instances ?? []).map(({ InstanceId }) => InstanceId));
      const template =
        item.LaunchTemplate ?? item.MixedInstancesPolicy?.LaunchTemplate?.LaunchTemplateSpecification;
      const subnets = (item.VPCZoneIdentifier ?? '').split(',').map((id) => id.trim());
      return {
        kind: this.name,
        id: `autoScalingGroup/${name}`,
        tags: fromAwsTags(item.Tags),
        state: item.Status ? 'deleting' : 'present',
        createdAt: item.CreatedTime?.getTime(),
        holds: present([...members, ...subnets, template?.LaunchTemplateId]),
        // A forced deletion terminates every member, protected or not.
        neededBy: members,
        obstacle:
          DeletionProtection === 'none' ? undefined : `has deletion protection (${DeletionProtection})`,
        details: { name },
      };
    });
  },

  async remove(aws, { details }) {
    try {
      await aws.autoScaling(
        new DeleteAutoScalingGroupCommand({ AutoScalingGroupName: details?.name, ForceDelete: true }),
      );
    } catch (error) {
      // This service has no code of its own for a group that is gone.
      if (error instanceof AwsError && /not found/i.test(error.message)) error.trouble = 'gone';
      throw error;
    }
  },
};
