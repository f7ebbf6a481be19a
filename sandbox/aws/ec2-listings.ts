import { present } from '../../src/base/lists.js';
import { EC2, EC2_KINDS, type Ec2Kind } from './ec2-kinds.js';
import { tagsOf, type Region } from './region.js';
import {
  nodesAt,
  pageOf,
  ApiError,
  textAt,
  textsAt,
  valuesOf,
  xmlReply,
  type Call,
  type Reply,
  type Xml,
} from './wire.js';

interface Filter {
  name: string;
  accepts: (candidates: string[]) => boolean;
}

/** Answers EC2's Describe calls with the filters and pages that moto ignores or gets wrong. */
export async function describeEc2(region: Region, call: Call): Promise<Reply | undefined> {
  if (call.action === 'DescribeTags') return describeTags(region, call);
  const kind = EC2_KINDS.find((candidate) => candidate.describe === call.action && candidate !== EC2.image);
  if (!kind) return undefined;

  const filters = filtersOf(call);
  const ids = valuesOf(call.params, new RegExp(`^${kind.idParameter}\\.\\d+$`));
  if (
    ids.length > 0 &&
    call.params.has('MaxResults') &&
    [EC2.instance, EC2.networkInterface].includes(kind)
  ) {
    throw new ApiError(
      'InvalidParameterCombination',
      `The parameter ${kind.idParameter} cannot be used with the parameter maxResults`,
    );
  }
  const valuesFor = (item: Xml, name: string): string[] => {
    if (name === 'tag-key') return Object.keys(tagsOf(item));
    return name.startsWith('tag:')
      ? [tagsOf(item)[name.slice(4)] ?? []].flat()
      : textsAt(item, kind.filters[name] ?? '');
  };
  const idOf = (item: Xml): string => textAt(item, kind.idElement) ?? '';
  const isModelled = filters.every(({ name }) => name in kind.filters || /^tag(:|-key$)/.test(name));

  let items: Xml[];
  const isByName = ['KeyName.1', 'LaunchTemplateName.1'].some((name) => call.params.has(name));
  if (isModelled && !isByName && ids.every((id) => region.get(id))) {
    items = region
      .all(kind)
      .filter(
        (item) =>
          (ids.length === 0 || ids.includes(idOf(item))) &&
          filters.every(({ name, accepts }) => accepts(valuesFor(item, name))),
      );
  } else {
    // moto knows the other filters, and the error for an unknown id.
    const asked = Object.fromEntries(
      [...call.params].filter(([name]) => !['MaxResults', 'NextToken'].includes(name)),
    );
    items = present(
      nodesAt(await region.ec2(call.action, asked), kind.set).map((item) => region.get(idOf(item))),
    );
    // moto ignores a key pair's id.
    const unknown = kind === EC2.keyPair ? ids.find((id) => !region.get(id)) : undefined;
    if (unknown) throw new ApiError('InvalidKeyPair.NotFound', `The key pair '${unknown}' does not exist`);
  }

  const { page, next } = pageOf(
    items,
    idOf,
    call.params.get('NextToken'),
    pageSize(region, call, kind.mostResults, kind.leastResults),
  );
  return xmlReply(`${call.action}Response`, { ...listed(kind, page), nextToken: next });
}

function listed(kind: Ec2Kind, page: Xml[]): Xml {
  if (kind !== EC2.instance) return { [kind.set]: { item: page } };
  return { reservationSet: { item: page.map((instance) => ({ instancesSet: { item: [instance] } })) } };
}

function describeTags(region: Region, call: Call): Reply {
  const filters = filtersOf(call);
  const rows = EC2_KINDS.flatMap((kind) =>
    region.all(kind).flatMap((item) => {
      const resourceId = textAt(item, kind.idElement) ?? '';
      return Object.entries(tagsOf(item)).map(([key, value]) => ({
        resourceId,
        resourceType: kind.type,
        key,
        value,
      }));
    }),
  );
  const columns = {
    key: 'key',
    value: 'value',
    'resource-id': 'resourceId',
    'resource-type': 'resourceType',
  } as const;
  const tests = filters.map(({ name, accepts }) => {
    if (name.startsWith('tag:'))
      return (row: (typeof rows)[number]) => row.key === name.slice(4) && accepts([row.value]);
    if (!(name in columns)) throw new ApiError('InvalidParameterValue', `The filter '${name}' is invalid`);
    return (row: (typeof rows)[number]) => accepts([row[columns[name as keyof typeof columns]]]);
  });
  const matching = rows.filter((row) => tests.every((test) => test(row)));
  const { page, next } = pageOf(
    matching,
    (row) => `${row.resourceId} ${row.key}`,
    call.params.get('NextToken'),
    pageSize(region, call, 1000),
  );
  return xmlReply('DescribeTagsResponse', { tagSet: { item: page }, nextToken: next });
}

function pageSize({ settings }: Region, { params }: Call, most: number | undefined, least = 5): number {
  const asked = params.get('MaxResults');
  if (asked === null) return most === undefined ? Infinity : settings.pageSize;
  if (most === undefined || Number(asked) < least || Number(asked) > most) {
    throw new ApiError('InvalidParameterValue', `Value ( ${asked} ) for parameter maxResults is invalid.`);
  }
  return Math.min(Number(asked), settings.pageSize);
}

export function filtersOf({ params }: Call): Filter[] {
  if (valuesOf(params, /^Filter\.\d+\.Value\.\d+$/).length > 200) {
    throw new ApiError(
      'FilterLimitExceeded',
      'The maximum number of filter values specified on a single call is 200',
    );
  }
  return [...params].flatMap(([key, name]) => {
    const number = /^Filter\.(\d+)\.Name$/.exec(key)?.[1];
    if (number === undefined) return [];
    const values = valuesOf(params, new RegExp(`^Filter\\.${number}\\.Value\\.\\d+$`));
    if (values.some((value) => value.length > 255)) {
      throw new ApiError('FilterLimitExceeded', 'The maximum length for a filter value is 255 characters');
    }
    // No values may mean "all" in AWS, which is the reading that exposes a careless caller.
    const pattern = new RegExp(
      values.length === 0 ? '' : `^(?:${values.map(wildcardsToRegExp).join('|')})$`,
      's',
    );
    return {
      name,
      accepts: (candidates: string[]) => candidates.some((candidate) => pattern.test(candidate)),
    };
  });
}

const wildcardsToRegExp = (value: string): string =>
  value.replace(/\\(.)|[*?]|[^\w\s]/gsu, (match: string, escaped: string | undefined) => {
    if (escaped === undefined && (match === '*' || match === '?')) return match === '*' ? '.*' : '.?';
    return (escaped ?? match).replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
  });
