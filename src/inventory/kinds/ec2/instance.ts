import {
  DescribeInstanceAttributeCommand,
  DescribeInstancesCommand,
  TerminateInstancesCommand,
} from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import { stateOf, type ListedKind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

export const instance: ListedKind = {
  ...ec2Kind('instance', 'Instance'),
  actions: ['ec2:DescribeInstances', 'ec2:DescribeInstanceAttribute', 'ec2:TerminateInstances'],
  lookups: {
    idPrefix: 'i',
    byId: 'instance-id',
    by: { vpc: ['vpc-id'], 'instance-profile': ['iam-instance-profile.arn'] },
  },
  slow: true,

  async list(aws, filter) {
    const instances = await allPages(async (token) => {
      const answer = await aws.ec2(
        new DescribeInstancesCommand({ ...page(filter, token), IncludeManagedResources: true }),
      );
      return [answer.Reservations?.flatMap(({ Instances = [] }) => Instances), answer.NextToken];
    });
    return instances.map((item) => {
      // LaunchTime is the latest start; the primary interface was attached at the first.
      const primary = item.NetworkInterfaces?.find(({ Attachment }) => Attachment?.DeviceIndex === 0);
      return {
        kind: this.name,
        id: item.InstanceId ?? '',
        tags: fromAwsTags(item.Tags),
        state: stateOf(item.State?.Name, ['shutting-down'], ['terminated']),
        createdAt: (primary?.Attachment?.AttachTime ?? item.LaunchTime)?.getTime(),
        instanceType: item.InstanceType,
        vpcIds: present([item.VpcId]),
        holds: present([
          item.SubnetId,
          item.IamInstanceProfile?.Arn,
          ...(item.SecurityGroups ?? []).map(({ GroupId }) => GroupId),
        ]),
        heldBy: present([item.SpotInstanceRequestId]),
        isPublic: Boolean(item.PublicIpAddress),
        // Auto Mode's go with their cluster.
        managed: item.Operator?.Managed,
      };
    });
  },

  async protectionOf(aws, { id }) {
    // Stop protection forbids termination too.
    const [termination, stop] = await Promise.all(
      (['disableApiTermination', 'disableApiStop'] as const).map((Attribute) =>
        aws.ec2(new DescribeInstanceAttributeCommand({ InstanceId: id, Attribute })),
      ),
    );
    if (termination?.DisableApiTermination?.Value) return 'termination protection';
    return stop?.DisableApiStop?.Value ? 'stop protection' : undefined;
  },

  // One id a call: in a batch, one bad or protected instance would spare the others.
  remove: (aws, { id }) =>
    aws.ec2(new TerminateInstancesCommand({ InstanceIds: [id], SkipOsShutdown: true })),
};
