import { arnBeside, isArn, parseArn } from '../../../aws/arns.js';
import { allPages } from '../../../aws/client.js';
import { AwsError } from '../../../aws/errors.js';
import { events } from '../../../aws/services.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { chunks, present } from '../../../base/lists.js';
import type { Kind } from '../../resource.js';

/** `rule/<name>` is on the default bus, and `rule/<bus>/<name>` on another. */
function namesOf(arn: string): { Name: string; EventBusName?: string } {
  const parts = parseArn(arn).resource.split('/').slice(1);
  return { Name: parts.at(-1) ?? '', EventBusName: parts.slice(0, -1).join('/') || undefined };
}

export const rule: Kind = {
  name: 'event-rule',
  scope: 'regional',
  arnTypes: ['events:rule/'],
  actions: [
    'ListRules',
    'DescribeRule',
    'ListTagsForResource',
    'ListTargetsByRule',
    'RemoveTargets',
    'DeleteRule',
  ].map((operation) => `events:${operation}`),
  limits: { actions: ['events:RemoveTargets', 'events:DeleteRule'], untagged: ['events:*:*:rule/eksctl-*'] },
  isOptional: true,
  inStack: {
    type: 'AWS::Events::Rule',
    idOf: (names, stack) =>
      isArn(names)
        ? names
        : arnBeside(stack, { service: 'events', resource: `rule/${names.replace('|', '/')}` }),
    physicalIdOf: ({ id }) => present([namesOf(id).EventBusName, namesOf(id).Name]).join('|'),
    needsClearing: true,
  },

  catalog: (aws) =>
    allPages(async (NextToken) => {
      const answer = await events(aws, 'ListRules', { NextToken, Limit: 100 });
      return [answer.Rules?.map(({ Arn = '' }) => ({ id: Arn })), answer.NextToken];
    }),

  async read(aws, id) {
    const { ManagedBy } = await events(aws, 'DescribeRule', namesOf(id));
    const { Tags } = await events(aws, 'ListTagsForResource', { ResourceARN: id });
    return {
      kind: this.name,
      id,
      tags: fromAwsTags(Tags),
      obstacle: ManagedBy ? `is managed by ${ManagedBy}` : undefined,
    };
  },

  async remove(aws, { id }) {
    const { Name: Rule, EventBusName } = namesOf(id);
    const targets = await allPages(async (NextToken) => {
      const answer = await events(aws, 'ListTargetsByRule', { Rule, EventBusName, NextToken });
      return [answer.Targets?.map(({ Id = '' }) => Id), answer.NextToken];
    });
    for (const Ids of chunks(targets, 100)) {
      const { FailedEntries: [failed] = [] } = await events(aws, 'RemoveTargets', {
        Rule,
        EventBusName,
        Ids,
      });
      if (failed)
        throw new AwsError('events:RemoveTargets', failed.ErrorCode ?? 'Error', failed.ErrorMessage ?? '');
    }
    await events(aws, 'DeleteRule', namesOf(id));
  },
};
