import type { HostedZone, ResourceRecordSet } from '@aws-sdk/client-route-53';
import { lastPartOf } from '../../../aws/arns.js';
import type { Aws } from '../../../aws/client.js';
import { unlessGone } from '../../../aws/errors.js';
import { indexBy, present } from '../../../base/lists.js';
import { namedFor } from '../../../identity/tags.js';
import type { Kind, Resource } from '../../resource.js';
import { deleteRecords, hostedZones, recordsIn, zoneArn } from './common.js';
import { registeredIn } from './external-dns.js';

interface Details {
  zoneId: string;
  records: ResourceRecordSet[];
}

/** Every zone takes a call, at five a second, so one is read again only when its count of records has changed. */
const remembered = new WeakMap<Aws, Map<string, { count?: number; records: ResourceRecordSet[] }>>();

async function recordsOf(
  aws: Aws,
  { Id = '', ResourceRecordSetCount: count }: HostedZone,
): Promise<ResourceRecordSet[]> {
  const zones = remembered.get(aws) ?? new Map<string, never>();
  remembered.set(aws, zones);
  const known = zones.get(lastPartOf(Id));
  if (known && count !== undefined && known.count === count) return known.records;
  const records = (await unlessGone(recordsIn(aws, lastPartOf(Id)))) ?? [];
  remembered.get(aws)?.set(lastPartOf(Id), { count, records });
  return records;
}

const delegationOf = ({ Name = '', ResourceRecords = [] }: ResourceRecordSet): string =>
  [Name, ...ResourceRecords.map(({ Value = '' }) => Value.replace(/\.$/, '').toLowerCase()).sort()].join(' ');

/** Only those that can be proved a cluster's: what external-dns has registered, and delegations to the account's zones. */
export const records: Kind<Details> = {
  name: 'dns-records',
  scope: 'global',
  arnTypes: [],
  actions: ['route53:ListHostedZones', 'route53:ListResourceRecordSets', 'route53:ChangeResourceRecordSets'],
  isOptional: true,

  async list(aws) {
    const zones = await Promise.all(
      (await hostedZones(aws)).map(async (zone) => ({ ...zone, all: await recordsOf(aws, zone) })),
    );
    // Every private zone has the same name servers, so only a public one can be delegated to.
    const byServers = indexBy(zones, ({ Name, all, Config }) =>
      Config?.PrivateZone
        ? []
        : all.filter((record) => record.Type === 'NS' && record.Name === Name).map(delegationOf),
    );
    return zones.flatMap(({ Id = '', Name: apex, all }) => {
      const zoneId = lastPartOf(Id);
      const resourceOf = (names: (string | undefined)[], sets: ResourceRecordSet[]): Resource<Details> => ({
        kind: this.name,
        id: present(['records', zoneId, ...names]).join('/'),
        tags: {},
        details: { zoneId, records: sets },
      });
      const delegations = all
        .filter(({ Type, Name }) => Type === 'NS' && Name !== apex)
        .flatMap((record) =>
          (byServers.get(delegationOf(record)) ?? []).map((child) => ({
            ...resourceOf([record.Name, 'NS'], [record]),
            holds: [zoneArn(aws, child.Id)],
          })),
        );
      const registered = registeredIn(all).map(({ name, owner, records: sets, doubt }) => ({
        ...resourceOf([name, sets[0]?.SetIdentifier, owner], sets),
        tags: namedFor(owner, {}),
        obstacle: doubt,
      }));
      return [...delegations, ...registered];
    });
  },

  async remove(aws, { details }) {
    if (!details) return;
    remembered.get(aws)?.delete(details.zoneId);
    await deleteRecords(aws, details.zoneId, details.records);
  },
};
