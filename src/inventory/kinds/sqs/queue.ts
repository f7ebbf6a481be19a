import { arnBeside, formatArn, lastPartOf, partitionOf } from '../../../aws/arns.js';
import { allPages } from '../../../aws/client.js';
import { sqs } from '../../../aws/services.js';
import { SECOND } from '../../../base/duration.js';
import type { Kind } from '../../resource.js';

export const queue: Kind<{ url?: string }> = {
  name: 'queue',
  scope: 'regional',
  arnTypes: ['sqs:'],
  actions: [
    'sqs:ListQueues',
    'sqs:GetQueueUrl',
    'sqs:ListQueueTags',
    'sqs:GetQueueAttributes',
    'sqs:DeleteQueue',
  ],
  limits: { actions: ['sqs:DeleteQueue'] },
  isOptional: true,
  inStack: {
    type: 'AWS::SQS::Queue',
    idOf: (url, stack) => arnBeside(stack, { service: 'sqs', resource: lastPartOf(url) }),
    physicalIdOf: ({ details }) => (details as { url: string }).url,
  },
  listsLate: true,

  async catalog(aws) {
    // Without a page size, SQS stops at 1,000 and gives no token.
    const urls = await allPages(async (NextToken) => {
      const answer = await sqs(aws, 'ListQueues', { NextToken, MaxResults: 1000 });
      return [answer.QueueUrls, answer.NextToken];
    });
    const place = { partition: partitionOf(aws.region).name, service: 'sqs', region: aws.region };
    return urls.map((url) => {
      const [account = '', resource = ''] = url.split('/').slice(-2);
      return { id: formatArn({ ...place, account, resource }) };
    });
  },

  async read(aws, id) {
    const { QueueUrl } = await sqs(aws, 'GetQueueUrl', { QueueName: lastPartOf(id) });
    const [{ Tags = {} }, { Attributes }] = await Promise.all([
      sqs(aws, 'ListQueueTags', { QueueUrl }),
      sqs(aws, 'GetQueueAttributes', { QueueUrl, AttributeNames: ['CreatedTimestamp'] }),
    ]);
    const createdAt = Number(Attributes?.CreatedTimestamp) * SECOND || undefined;
    return { kind: this.name, id, tags: Tags, createdAt, details: { url: QueueUrl } };
  },

  remove: (aws, { details }) => sqs(aws, 'DeleteQueue', { QueueUrl: details?.url }),
};
