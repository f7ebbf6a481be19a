import { arnBeside, parseArn } from '../../../aws/arns.js';
import { allPages } from '../../../aws/client.js';
import { ecr } from '../../../aws/services.js';
import { fromAwsTags } from '../../../aws/tags.js';
import type { Kind } from '../../resource.js';

const nameOf = (arn: string): string => parseArn(arn).resource.replace(/^repository\//, '');

export const repository: Kind = {
  name: 'repository',
  scope: 'regional',
  arnTypes: ['ecr:repository/'],
  actions: ['ecr:DescribeRepositories', 'ecr:ListTagsForResource', 'ecr:DeleteRepository'],
  limits: { actions: ['ecr:DeleteRepository'] },
  isOptional: true,
  inStack: {
    type: 'AWS::ECR::Repository',
    idOf: (name, stack) => arnBeside(stack, { service: 'ecr', resource: `repository/${name}` }),
    physicalIdOf: ({ id }) => nameOf(id),
    needsClearing: true,
  },

  catalog: (aws) =>
    allPages(async (nextToken) => {
      const answer = await ecr(aws, 'DescribeRepositories', { nextToken, maxResults: 1000 });
      const entries = answer.repositories?.map(({ repositoryArn = '', createdAt }) => ({
        id: repositoryArn,
        createdAt: createdAt?.getTime(),
      }));
      return [entries, answer.nextToken];
    }),

  async read(aws, id) {
    const { repositories: [found] = [] } = await ecr(aws, 'DescribeRepositories', {
      repositoryNames: [nameOf(id)],
    });
    const { tags } = await ecr(aws, 'ListTagsForResource', { resourceArn: id });
    return { kind: this.name, id, tags: fromAwsTags(tags), createdAt: found?.createdAt?.getTime() };
  },

  remove: (aws, { id }) => ecr(aws, 'DeleteRepository', { repositoryName: nameOf(id), force: true }),
};
