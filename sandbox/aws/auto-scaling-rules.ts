import { adoptNewInstances, beginTermination, finishTermination } from './instance-rules.js';
import type { Region } from './region.js';
import type { Rules } from './rule.js';
import { DELAYS } from './settings.js';
import { nodesAt, pageOf, ApiError, textAt, textsAt, xmlReply, type Xml } from './wire.js';

/** Auto Scaling in one region: deletion that takes as long as its members', protection, and pages. */
export function autoScalingRules(): Rules {
  const corrections = new Map<string, Xml>();

  const groups = async (region: Region, params: Record<string, string>): Promise<Xml[]> => {
    const answer = await region.moto.ask('autoscaling', region.name, 'DescribeAutoScalingGroups', {
      ...params,
      MaxRecords: '100',
    });
    return nodesAt(answer, 'DescribeAutoScalingGroupsResult.AutoScalingGroups').map((group) => ({
      ...group,
      ...corrections.get(nameOf(group)),
    }));
  };

  return {
    CreateAutoScalingGroup: ({ region, param, forward }) =>
      forward(() => {
        corrections.set(param('AutoScalingGroupName'), {
          DeletionProtection: param('DeletionProtection') || 'none',
        });
        return adoptNewInstances(region);
      }),

    async UpdateAutoScalingGroup({ region, param, forward }) {
      const members = async (): Promise<string[]> =>
        textsAt(
          (await groups(region, { 'AutoScalingGroupNames.member.1': param('AutoScalingGroupName') }))[0],
          'Instances.InstanceId',
        );
      const before = await members();
      return forward(async () => {
        const after = await members();
        for (const id of before) if (!after.includes(id)) await finishTermination(region, id);
        await adoptNewInstances(region);
      });
    },

    TerminateInstanceInAutoScalingGroup: ({ region, param, forward }) =>
      forward(async () => {
        await finishTermination(region, param('InstanceId'));
        await adoptNewInstances(region);
      }),

    async DescribeAutoScalingGroups({ region, call, param }) {
      const asked = Object.fromEntries([...call.params].filter(([name]) => name !== 'NextToken'));
      const size = Math.min(Number(param('MaxRecords') || 50), region.settings.pageSize);
      const { page, next } = pageOf(await groups(region, asked), nameOf, param('NextToken'), size);
      return xmlReply('DescribeAutoScalingGroupsResponse', {
        DescribeAutoScalingGroupsResult: { AutoScalingGroups: { member: page }, NextToken: next },
      });
    },

    async DeleteAutoScalingGroup({ region, param }) {
      const name = param('AutoScalingGroupName');
      const [group] = await groups(region, { 'AutoScalingGroupNames.member.1': name });
      const members = textsAt(group, 'Instances.InstanceId');
      if (!group)
        throw new ApiError(
          'ValidationError',
          `AutoScalingGroup name not found - AutoScalingGroup '${name}' not found`,
        );
      if (group.DeletionProtection !== 'none')
        throw new ApiError('ValidationError', 'The Auto Scaling group has deletion protection.');
      if (members.length > 0 && param('ForceDelete') !== 'true') {
        throw new ApiError(
          'ResourceInUse',
          'You cannot delete an AutoScalingGroup while there are instances still in the group.',
        );
      }
      if (!group.Status) {
        corrections.set(name, { ...corrections.get(name), Status: 'Delete in progress' });
        const stopping = members.filter((id) => beginTermination(region, id));
        region.later(DELAYS.instance, async () => {
          await region.moto.ask('autoscaling', region.name, 'DeleteAutoScalingGroup', {
            AutoScalingGroupName: name,
            ForceDelete: 'true',
          });
          for (const id of stopping) await finishTermination(region, id);
        });
      }
      return xmlReply('DeleteAutoScalingGroupResponse', { ResponseMetadata: { RequestId: 'sandbox' } });
    },
  };
}

const nameOf = (group: Xml): string => textAt(group, 'AutoScalingGroupName') ?? '';
