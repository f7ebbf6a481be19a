import type { LogGroup } from '@aws-sdk/client-cloudwatch-logs';
import { arnBeside, parseArn } from '../../../aws/arns.js';
import { allPages } from '../../../aws/client.js';
import { logs } from '../../../aws/services.js';
import { namedFor } from '../../../identity/tags.js';
import type { Entry, Kind } from '../../resource.js';

const TAGGING = ['logs:TagResource', 'logs:UntagResource'];

const nameOf = (arn: string): string => parseArn(arn).resource.replace(/^log-group:/, '');

const entryOf = ({ arn = '', creationTime }: LogGroup): Entry => ({
  id: arn.replace(/:\*$/, ''),
  createdAt: creationTime,
});

export const logGroup: Kind = {
  name: 'log-group',
  scope: 'regional',
  arnTypes: ['logs:log-group:'],
  actions: ['logs:DescribeLogGroups', 'logs:ListTagsForResource', 'logs:DeleteLogGroup'],
  limits: {
    actions: ['logs:DeleteLogGroup', ...TAGGING],
    untagged: ['logs:*:*:log-group:/aws/eks/*/cluster*'],
  },
  isOptional: true,
  signs: /^Amazon EKS |^aws:eks:cluster-name$/,
  tagging: {
    actions: TAGGING,
    add: (aws, all, tags) =>
      Promise.all(all.map(({ id }) => logs(aws, 'TagResource', { resourceArn: id, tags }))),
    remove: (aws, all, tags) =>
      Promise.all(
        all.map(({ id }) => logs(aws, 'UntagResource', { resourceArn: id, tagKeys: Object.keys(tags) })),
      ),
  },
  inStack: {
    type: 'AWS::Logs::LogGroup',
    idOf: (name, stack) => arnBeside(stack, { service: 'logs', resource: `log-group:${name}` }),
    physicalIdOf: ({ id }) => nameOf(id),
  },

  clusterInId: (id) => /^\/aws\/eks\/([^/]+)\/cluster$/.exec(nameOf(id))?.[1],

  // A page holds 50, so of many only EKS's are listed, which have no tags to be found by.
  async catalog(aws) {
    const { logGroups: first = [], nextToken: more } = await logs(aws, 'DescribeLogGroups', {});
    if (!more) return first.map(entryOf);
    return allPages(async (nextToken) => {
      const answer = await logs(aws, 'DescribeLogGroups', { logGroupNamePrefix: '/aws/eks/', nextToken });
      return [answer.logGroups?.map(entryOf), answer.nextToken];
    });
  },

  async read(aws, id) {
    // A name sorts before all that it is a prefix of.
    const { logGroups: [group] = [] } = await logs(aws, 'DescribeLogGroups', {
      logGroupNamePrefix: nameOf(id),
      limit: 1,
    });
    if (group?.logGroupName !== nameOf(id)) return undefined;
    const { tags = {} } = await logs(aws, 'ListTagsForResource', { resourceArn: id });
    return {
      kind: this.name,
      id,
      tags: namedFor(this.clusterInId?.(id), tags),
      createdAt: group.creationTime,
      obstacle: group.deletionProtectionEnabled ? 'has deletion protection' : undefined,
    };
  },

  remove: (aws, { id }) => logs(aws, 'DeleteLogGroup', { logGroupName: nameOf(id) }),
};
