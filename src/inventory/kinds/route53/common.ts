import type { HostedZone, ResourceRecordSet } from '@aws-sdk/client-route-53';
import { lastPartOf, partitionOf } from '../../../aws/arns.js';
import { allPages, type Aws } from '../../../aws/client.js';
import { meaning } from '../../../aws/errors.js';
import { route53 } from '../../../aws/services.js';

export const zoneArn = (aws: Aws, id = ''): string =>
  `arn:${partitionOf(aws.region).name}:route53:::hostedzone/${lastPartOf(id)}`;

export const hostedZones = (aws: Aws): Promise<HostedZone[]> =>
  allPages(async (Marker) => {
    const answer = await route53(aws, 'ListHostedZones', { Marker });
    return [answer.HostedZones, answer.IsTruncated ? answer.NextMarker : undefined];
  });

export const recordsIn = (aws: Aws, HostedZoneId: string): Promise<ResourceRecordSet[]> =>
  allPages(async (token = '{}') => {
    const answer = await route53(aws, 'ListResourceRecordSets', {
      HostedZoneId,
      ...(JSON.parse(token) as object),
    });
    const next = {
      StartRecordName: answer.NextRecordName,
      StartRecordType: answer.NextRecordType,
      StartRecordIdentifier: answer.NextRecordIdentifier,
    };
    return [answer.ResourceRecordSets, answer.IsTruncated ? JSON.stringify(next) : undefined];
  });

/** All or none of them. Each has to be as it was read, so one that has changed since is listed again. */
export const deleteRecords = (
  aws: Aws,
  HostedZoneId: string,
  records: ResourceRecordSet[],
): Promise<unknown> =>
  route53(aws, 'ChangeResourceRecordSets', {
    HostedZoneId,
    ChangeBatch: {
      Changes: records.map((ResourceRecordSet) => ({ Action: 'DELETE' as const, ResourceRecordSet })),
    },
  }).catch(meaning('blocked', /InvalidChangeBatch/));
