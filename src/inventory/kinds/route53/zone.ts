import { arnBeside, lastPartOf } from '../../../aws/arns.js';
import type { Aws } from '../../../aws/client.js';
import { unlessGone } from '../../../aws/errors.js';
import { route53 } from '../../../aws/services.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { chunks } from '../../../base/lists.js';
import type { Tags } from '../../../identity/tags.js';
import type { Kind } from '../../resource.js';
import { anyOf, KOPS, OPENSHIFT } from '../signs.js';
import { deleteRecords, hostedZones, recordsIn, zoneArn } from './common.js';

/** Tags come ten zones a call, at five calls a second. Of more zones, the Tagging API is asked. */
const MOST_ASKED_DIRECTLY = 100;
/** A change holds 1,000 values and 32,000 characters. */
const RECORDS_A_CHANGE = 50;

async function tagsOfZones(aws: Aws, ResourceIds: string[]): Promise<[string, Tags][]> {
  const { ResourceTagSets = [] } = await route53(aws, 'ListTagsForResources', {
    ResourceType: 'hostedzone',
    ResourceIds,
  });
  return ResourceTagSets.map(({ ResourceId, Tags }) => [zoneArn(aws, ResourceId), fromAwsTags(Tags)]);
}

export const zone: Kind = {
  name: 'hosted-zone',
  scope: 'global',
  arnTypes: ['route53:hostedzone/'],
  // Route 53 cannot limit an action by tag.
  actions: [
    'ListHostedZones',
    'GetHostedZone',
    'ListTagsForResources',
    'ListResourceRecordSets',
    'ChangeResourceRecordSets',
    'DeleteHostedZone',
  ].map((operation) => `route53:${operation}`),
  isOptional: true,
  signs: anyOf(KOPS, OPENSHIFT),
  inStack: {
    type: 'AWS::Route53::HostedZone',
    idOf: (id, stack) =>
      arnBeside(stack, { service: 'route53', region: '', account: '', resource: `hostedzone/${id}` }),
    physicalIdOf: ({ id }) => lastPartOf(id),
    needsClearing: true,
  },

  async catalog(aws) {
    const ids = (await hostedZones(aws)).map(({ Id = '' }) => lastPartOf(Id));
    const batches = ids.length > MOST_ASKED_DIRECTLY ? [] : chunks(ids, 10);
    const answers = await Promise.all(batches.map((batch) => unlessGone(tagsOfZones(aws, batch))));
    const tags = new Map(answers.flatMap((found) => found ?? []));
    return ids.map((id) => ({ id: zoneArn(aws, id), tags: tags.get(zoneArn(aws, id)) }));
  },

  async read(aws, id) {
    const { HostedZone } = await route53(aws, 'GetHostedZone', { Id: lastPartOf(id) });
    const tags = (await tagsOfZones(aws, [lastPartOf(id)]))[0]?.[1] ?? {};
    const service = HostedZone?.LinkedService?.ServicePrincipal;
    return {
      kind: this.name,
      id,
      tags,
      note: HostedZone?.Name,
      obstacle: service && `is managed by ${service}`,
    };
  },

  async remove(aws, { id, note: apex }) {
    const Id = lastPartOf(id);
    const records = (await recordsIn(aws, Id)).filter(
      ({ Name, Type }) => Name !== apex || (Type !== 'NS' && Type !== 'SOA'),
    );
    for (const batch of chunks(records, RECORDS_A_CHANGE)) await deleteRecords(aws, Id, batch);
    await route53(aws, 'DeleteHostedZone', { Id });
  },
};
