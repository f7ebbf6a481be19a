import { isDeepStrictEqual } from 'node:util';
import { ApiError, nodesAt, textAt, textsAt, type Xml } from '../wire.js';

/** A zone's record sets, by `keyOf`. */
export type Records = Map<string, Xml>;

/** As Route 53 shows a name: in lower case, with its last dot, and with `*` in octal. */
export const canonical = (name: string): string =>
  name.toLowerCase().replaceAll('*', '\\052').replace(/\.?$/, '.');

/** Sorts as Route 53 does: by the labels from the right, then by type. */
export const sortKey = (name: string, type = '', identifier = ''): string =>
  `${canonical(name).slice(0, -1).replaceAll('\\052', '*').split('.').reverse().join('.')}. ${type} ${identifier}`;

const keyOf = (record: Xml): string =>
  sortKey(textAt(record, 'Name') ?? '', textAt(record, 'Type'), textAt(record, 'SetIdentifier'));

export function firstRecords(Name: string, nameServer: string): Records {
  const values = {
    NS: `${nameServer}.`,
    SOA: `${nameServer}. hostmaster.sandbox.invalid. 1 7200 900 1209600 86400`,
  };
  const records = Object.entries(values).map(([Type, Value]) => ({
    Name,
    Type,
    TTL: '900',
    ResourceRecords: { ResourceRecord: { Value } },
  }));
  return new Map(records.map((record) => [keyOf(record), record]));
}

const comparable = (record: Xml): object => ({
  ...record,
  ResourceRecords: textsAt(record, 'ResourceRecords.ResourceRecord.Value').sort(),
});

/** The records after a batch, which is all or nothing. */
export function afterChanges(zoneName: string, before: Records, changes: Xml[]): Records {
  const invalid = (message: string): ApiError => new ApiError('InvalidChangeBatch', `[${message}]`);
  if (changes.length === 0) throw new ApiError('InvalidInput', 'A batch needs at least one change');
  const size = changes.reduce(
    (sum, change) =>
      sum + Math.max(1, nodesAt(change, 'ResourceRecordSet.ResourceRecords.ResourceRecord').length),
    0,
  );
  if (size > 1000) throw invalid('Number of records limit of 1000 exceeded.');
  const records = new Map(before);
  for (const change of changes) {
    const [given] = nodesAt(change, 'ResourceRecordSet');
    const [Name, type = ''] = [canonical(textAt(given, 'Name') ?? ''), textAt(given, 'Type')];
    const record = { ...given, Name };
    const [existing, what] = [
      records.get(keyOf(record)),
      `resource record set [name='${Name}', type='${type}']`,
    ];
    if (!`.${Name}`.endsWith(`.${zoneName}`))
      throw invalid(`RRSet with DNS name ${Name} is not permitted in zone ${zoneName}`);
    if (change.Action === 'CREATE' && existing)
      throw invalid(`Tried to create ${what} but it already exists`);
    if (change.Action !== 'DELETE') {
      records.set(keyOf(record), record);
      continue;
    }
    if (!existing) throw invalid(`Tried to delete ${what} but it was not found`);
    if (!isDeepStrictEqual(comparable(existing), comparable(record)))
      throw invalid(`Tried to delete ${what} but the values provided do not match the current values`);
    if (Name === zoneName && ['NS', 'SOA'].includes(type))
      throw invalid(`A HostedZone must keep its own ${type} record.`);
    records.delete(keyOf(record));
  }
  return records;
}
