import { HOME_REGION } from '../settings.js';
import { tagList } from '../tag-rules.js';
import { xmlReply, type Xml } from '../wire.js';
import { listOf, textOf, type MemberContext, type MemberTypes } from './member-type.js';

const xml = (root: string, content: Xml): string => xmlReply(root, content).body.toString();

async function setQueuePolicy({ client, properties }: MemberContext, Policy: string): Promise<void> {
  for (const QueueUrl of listOf<string>(properties.Queues))
    await client.json('sqs', 'SetQueueAttributes', { QueueUrl, Attributes: { Policy } });
}

export const OTHER_TYPES: MemberTypes = {
  'AWS::SQS::Queue': {
    inherits: 'stack-tags',
    async create({ region, client, properties, generatedName, tags, made }) {
      const QueueName = textOf(properties.QueueName, generatedName);
      const { QueueUrl } = (await client.json('sqs', 'CreateQueue', { QueueName, tags })) as {
        QueueUrl: string;
      };
      made(QueueUrl, { QueueName, QueueUrl, Arn: region.arn('sqs', QueueName) });
    },
    remove: ({ client, id }) => client.json('sqs', 'DeleteQueue', { QueueUrl: id }),
  },

  'AWS::SQS::QueuePolicy': {
    async create(context) {
      await setQueuePolicy(context, JSON.stringify(context.properties.PolicyDocument));
      context.made(context.generatedName);
    },
    remove: (context) => setQueuePolicy(context, ''),
  },

  'AWS::Events::Rule': {
    async create({ client, properties, generatedName, tags, made }) {
      const { Targets, EventPattern, ScheduleExpression, State } = properties;
      const Name = textOf(properties.Name, generatedName);
      const input = {
        Name,
        ScheduleExpression,
        State,
        EventPattern: textOf(EventPattern, JSON.stringify(EventPattern)) || undefined,
        Tags: tagList(tags),
      };
      made(Name, { Arn: ((await client.json('events', 'PutRule', input)) as { RuleArn: string }).RuleArn });
      if (listOf(Targets).length > 0) await client.json('events', 'PutTargets', { Rule: Name, Targets });
    },
    async remove({ client, properties, id }) {
      const Ids = listOf(properties.Targets).map(({ Id }) => Id);
      if (Ids.length > 0) await client.json('events', 'RemoveTargets', { Rule: id, Ids });
      await client.json('events', 'DeleteRule', { Name: id });
    },
  },

  // AWS also gives it `aws:cloudformation:*`, but moto refuses reserved keys on a bucket.
  'AWS::S3::Bucket': {
    inherits: 'stack-tags',
    async create({ region, client, properties, generatedName, tags, made }) {
      const name = textOf(properties.BucketName, generatedName.toLowerCase());
      const where =
        region.name === HOME_REGION
          ? ''
          : xml('CreateBucketConfiguration', { LocationConstraint: region.name });
      await client.s3('CreateBucket', 'PUT', name, '', where);
      made(name, { Arn: `arn:aws:s3:::${name}` });
      const Tag = tagList(tags);
      if (Tag.length > 0)
        await client.s3('PutBucketTagging', 'PUT', name, '?tagging', xml('Tagging', { TagSet: { Tag } }));
      if (properties.VersioningConfiguration)
        await client.s3(
          'PutBucketVersioning',
          'PUT',
          name,
          '?versioning',
          xml('VersioningConfiguration', properties.VersioningConfiguration as Xml),
        );
    },
    remove: ({ client, id }) => client.s3('DeleteBucket', 'DELETE', id),
  },

  'AWS::Logs::LogGroup': {
    inherits: 'all',
    async create({ region, client, properties, generatedName, tags, made }) {
      const logGroupName = textOf(properties.LogGroupName, generatedName);
      await client.json('logs', 'CreateLogGroup', { logGroupName, tags });
      made(logGroupName, { Arn: region.arn('logs', `log-group:${logGroupName}:*`) });
    },
    remove: ({ client, id }) => client.json('logs', 'DeleteLogGroup', { logGroupName: id }),
  },
};
