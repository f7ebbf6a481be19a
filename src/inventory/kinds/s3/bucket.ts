import type { Bucket } from '@aws-sdk/client-s3';
import { arnBeside, lastPartOf, partitionOf } from '../../../aws/arns.js';
import { allPages, type Aws } from '../../../aws/client.js';
import { AwsError, meaning, unlessGone } from '../../../aws/errors.js';
import { s3 } from '../../../aws/services.js';
import { fromAwsTags } from '../../../aws/tags.js';
import type { Kind } from '../../resource.js';

const buckets = (aws: Aws, Prefix?: string): Promise<Bucket[]> =>
  allPages(async (ContinuationToken) => {
    // Only a paged call gives each bucket's region.
    const answer = await s3(aws, 'ListBuckets', { Prefix, ContinuationToken, MaxBuckets: 10_000 });
    return [answer.Buckets, answer.ContinuationToken];
  });

export const bucket: Kind<{ region: string }> = {
  name: 'bucket',
  scope: 'global',
  arnTypes: ['s3:bucket/'],
  // A policy sees a bucket's tags only if that bucket has been set up for it, so these have no limit.
  actions: [
    'ListAllMyBuckets',
    'GetBucketTagging',
    'ListBucketVersions',
    'DeleteObject',
    'DeleteObjectVersion',
    'DeleteBucket',
  ].map((operation) => `s3:${operation}`),
  isOptional: true,
  inStack: {
    type: 'AWS::S3::Bucket',
    idOf: (resource, stack) => arnBeside(stack, { service: 's3', region: '', account: '', resource }),
    physicalIdOf: ({ id }) => lastPartOf(id),
    needsClearing: true,
  },

  catalog: async (aws) =>
    (await buckets(aws)).map(({ Name = '', CreationDate, BucketRegion }) => ({
      id: `arn:${partitionOf(aws.region).name}:s3:::${Name}`,
      createdAt: CreationDate?.getTime(),
      region: BucketRegion,
    })),

  async read(aws, id) {
    const name = lastPartOf(id);
    // The name of a bucket that has gone may be another account's by now.
    const found = (await buckets(aws, name)).find(({ Name }) => Name === name);
    if (!found) return undefined;
    const region = found.BucketRegion ?? aws.region;
    const tagging = await unlessGone(
      s3(aws.inRegion(region), 'GetBucketTagging', { Bucket: name }).catch(meaning('gone', /NoSuchTagSet/)),
    );
    return {
      kind: this.name,
      id,
      tags: fromAwsTags(tagging?.TagSet),
      createdAt: found.CreationDate?.getTime(),
      details: { region },
    };
  },

  async remove(home, { id, details }) {
    const [aws, Bucket] = [home.inRegion(details?.region ?? home.region), lastPartOf(id)];
    // Always the first page, since each is deleted before the next is asked for.
    for (let hasMore = true; hasMore;) {
      const {
        Versions = [],
        DeleteMarkers = [],
        IsTruncated = false,
      } = await s3(aws, 'ListObjectVersions', { Bucket });
      const Objects = [...Versions, ...DeleteMarkers].map(({ Key, VersionId }) => ({ Key, VersionId }));
      if (Objects.length === 0) break;
      const { Errors: [failed] = [] } = await s3(aws, 'DeleteObjects', { Bucket, Delete: { Objects } });
      if (failed) throw new AwsError('s3:DeleteObjectVersion', failed.Code ?? 'Error', failed.Message ?? '');
      hasMore = IsTruncated;
    }
    await s3(aws, 'DeleteBucket', { Bucket });
  },
};
