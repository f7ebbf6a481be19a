import type { Stack, StackResourceSummary } from '@aws-sdk/client-cloudformation';
import { arnBeside, parseArn } from '../../../aws/arns.js';
import { allPages, type Aws } from '../../../aws/client.js';
import { meaning, unlessGone } from '../../../aws/errors.js';
import { cloudFormation } from '../../../aws/services.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present, summarise, unique } from '../../../base/lists.js';
import { EKSCTL_KEYS, namedFor, type Tags } from '../../../identity/tags.js';
import { stateOf, type Kind } from '../../resource.js';
import { anyOf, EKSCTL, KARPENTER } from '../signs.js';

/** CloudFormation deletes a stack's members with the caller's rights. These are for members that are no kind of their own. */
const MEMBER_ACTIONS = [
  'ec2:DeleteRoute',
  'ec2:DisassociateAddress',
  'ec2:Disassociate*CidrBlock',
  'ec2:DescribeSecurityGroupRules',
  'autoscaling:UpdateAutoScalingGroup',
  'autoscaling:DescribeScalingActivities',
  'eks:Describe*',
  'eks:DeleteAccessEntry',
  'eks:DeleteAddon',
  'eks:DeletePodIdentityAssociation',
  'sqs:SetQueueAttributes',
];

const whenGone = meaning('gone', /does not exist/);
const byName = (beside: string, name: string): string => arnBeside(beside, { resource: `stack/${name}` });

/** Karpenter's guide makes a stack with no tags, whose name and parameter are both the cluster's. */
function tagsOf({ Tags, StackName, Parameters = [] }: Stack): Tags {
  const cluster = Parameters.find(({ ParameterKey }) => ParameterKey === 'ClusterName')?.ParameterValue;
  return namedFor(StackName === `Karpenter-${cluster ?? ''}` ? cluster : undefined, fromAwsTags(Tags));
}

/** The stacks that list a resource. */
export async function stacksListing(aws: Aws, PhysicalResourceId: string): Promise<string[]> {
  const asking = cloudFormation(aws, 'DescribeStackResources', { PhysicalResourceId });
  const answer = await unlessGone(asking.catch(whenGone));
  return unique(present((answer?.StackResources ?? []).map(({ StackId }) => StackId)));
}

/** `kinds` are those that a stack's members can be of. */
export const stackOf = (kinds: () => Kind[]): Kind<{ exports: string[]; isProtected: boolean }> => ({
  name: 'stack',
  scope: 'regional',
  arnTypes: ['cloudformation:stack/'],
  actions: [
    ...['DescribeStacks', 'ListStacks', 'ListStackResources', 'DescribeStackResources', 'ListImports'],
    ...['UpdateTerminationProtection', 'DeleteStack'],
  ]
    .map((operation) => `cloudformation:${operation}`)
    .concat(MEMBER_ACTIONS),
  limits: {
    actions: [
      'cloudformation:UpdateTerminationProtection',
      'cloudformation:DeleteStack',
      'sqs:SetQueueAttributes',
    ],
    untagged: ['cloudformation:*:*:stack/Karpenter-e2e-*'],
  },
  isOptional: true,
  signs: anyOf(/^aws:cloudformation:/, EKSCTL),
  untaggedBy: anyOf(EKSCTL, KARPENTER),
  inStack: { type: 'AWS::CloudFormation::Stack' },
  slow: true,

  async catalog(aws) {
    const stacks = await allPages(async (NextToken) => {
      const answer = await cloudFormation(aws, 'DescribeStacks', { NextToken });
      return [answer.Stacks, answer.NextToken];
    });
    return stacks.map((stack) => ({ id: stack.StackId ?? '', tags: tagsOf(stack) }));
  },

  async read(aws, asked) {
    const [, name = '', uuid] = parseArn(asked).resource.split('/');
    const StackName = uuid === undefined ? name : asked;
    const [{ Stacks: [stack] = [] }, listed] = await Promise.all([
      cloudFormation(aws, 'DescribeStacks', { StackName }),
      allPages(async (NextToken) => {
        const answer = await cloudFormation(aws, 'ListStackResources', { StackName, NextToken });
        return [answer.StackResourceSummaries, answer.NextToken];
      }),
    ]).catch(whenGone);
    if (!stack || stack.StackStatus === 'DELETE_COMPLETE') return undefined;

    const { StackId: id = asked, StackStatus: status, StackStatusReason: reason = '', Outputs = [] } = stack;
    // By type, since a custom resource may give any id as its own.
    const idsOf = (members: StackResourceSummary[]): string[] =>
      members.flatMap(({ ResourceType, PhysicalResourceId: physical, ResourceStatus }) => {
        const inStack = kinds().find((kind) => kind.inStack?.type === ResourceType)?.inStack;
        // What could not be made may be somebody else's of the same name.
        if (!inStack || !physical || /^(DELETE_COMPLETE|CREATE_FAILED)$/.test(ResourceStatus ?? ''))
          return [];
        return inStack.idOf?.(physical, id) ?? physical;
      });
    const failed = listed.filter(({ ResourceStatus }) => ResourceStatus === 'DELETE_FAILED');
    const reasons = failed.map((one) => `${one.LogicalResourceId ?? ''}: ${one.ResourceStatusReason ?? ''}`);
    const [tags, isProtected] = [tagsOf(stack), stack.EnableTerminationProtection === true];
    return {
      kind: this.name,
      id,
      aliases: [byName(id, name)],
      tags,
      state: stateOf(status, ['delete_in_progress'], []),
      createdAt: stack.CreationTime?.getTime(),
      members: idsOf(listed),
      holds: present([stack.RoleARN]),
      // eksctl protects every stack, and lifts that itself before it deletes one.
      obstacle:
        isProtected && !EKSCTL_KEYS.some((key) => key in tags) ? 'has termination protection' : undefined,
      // When an export is in use, the stack goes back to its old status.
      failure:
        status === 'DELETE_FAILED' || /cannot be deleted|Delete canceled/i.test(reason)
          ? { why: summarise(reasons, 3, '; ') || reason, members: idsOf(failed) }
          : undefined,
      details: { exports: present(Outputs.map(({ ExportName }) => ExportName)), isProtected },
    };
  },

  async relationsOf(aws, { id, details }) {
    const importersOf = (ExportName: string): Promise<string[]> =>
      allPages(async (NextToken) => {
        const answer = await cloudFormation(aws, 'ListImports', { ExportName, NextToken });
        return [answer.Imports, answer.NextToken];
      }).catch(meaning('gone', /is not imported by any stack|does not exist/));
    const importers = await Promise.all(
      (details?.exports ?? []).map((name) => unlessGone(importersOf(name))),
    );
    return { heldBy: unique(present(importers).flat()).map((name) => byName(id, name)) };
  },

  async remove(aws, { id: StackName, details }, note) {
    if (details?.isProtected) {
      await cloudFormation(aws, 'UpdateTerminationProtection', {
        StackName,
        EnableTerminationProtection: false,
      }).catch(whenGone);
      note(`lifted eksctl's termination protection from ${StackName}`);
    }
    await cloudFormation(aws, 'DeleteStack', { StackName }).catch(
      meaning('blocked', /while in status|IN_PROGRESS/),
    );
  },
});
