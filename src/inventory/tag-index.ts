import { DescribeTagsCommand, type TagDescription } from '@aws-sdk/client-ec2';
import { allPages, type Aws } from '../aws/client.js';
import { fromAwsTags } from '../aws/tags.js';
import { chunks, indexBy, present } from '../base/lists.js';
import { runPrefix } from '../identity/names.js';
import {
  CLAIM_NAME_TAG,
  CLUSTER_KEY_PREFIXES,
  CLUSTER_VALUE_KEYS,
  etcdClaimPrefix,
  TAG,
  TAG_PREFIX,
  type Tags,
} from '../identity/tags.js';
import { runIdOf } from './claims.js';
import { MOST_FILTER_VALUES, unsupported, type Filter, type Resource } from './resource.js';
import { namesToMatch, type Selector } from './selector.js';

export const TAG_INDEX_ACTIONS = ['ec2:DescribeTags'];

/** Each name becomes up to three filter values, and a call takes 200. */
const NAMES_A_CALL = 60;

const literal = (text: string): string => text.replace(/[*?\\]/g, '\\$&');

/**
 * The ids of EC2 resources whose tags may concern the selector. One call covers every kind, and
 * its cost does not grow with what else the account holds. Tags are compared exactly later.
 */
export async function taggedIds(aws: Aws, selector: Selector): Promise<string[]> {
  const answers = await Promise.all(queriesFor(selector).map((Filters) => idsMatching(aws, Filters)));
  if (selector.by !== 'tags') return answers.flat();
  const sets = answers.map((ids) => new Set(ids));
  return (answers[0] ?? []).filter((id) => sets.every((set) => set.has(id)));
}

function queriesFor(selector: Selector): Filter[][] {
  switch (selector.by) {
    case 'run':
      return byCluster([`${runPrefix(selector.runId)}*`], [selector.runId]);
    case 'clusters':
      return chunks(selector.names.map(literal), NAMES_A_CALL).flatMap((names) =>
        byCluster(
          names,
          names.flatMap((name) => runIdOf(name) ?? []),
        ),
      );
    case 'tags':
      return Object.entries(selector.tags).map(([key, value]) =>
        byKeyAndValue([literal(key)], [literal(value)]),
      );
    case 'prefix':
      return byCluster([`${literal(selector.prefix)}*`], []);
    case 'abandoned':
      return [...byCluster(['e2e-*'], []), [{ Name: 'key', Values: [`${TAG_PREFIX}*`] }]];
  }
}

/**
 * The same question for a kind's own listing, which unlike the index does not lag. One filter cannot
 * pair several keys with values, so its answer also has other clusters' resources.
 */
export function directFiltersFor(selector: Selector): Filter[] {
  if (selector.by === 'tags')
    return Object.entries(selector.tags)
      .slice(0, 1)
      .map(([key, value]) => ({ Name: `tag:${key}`, Values: [literal(value)] }));
  const patterns = namesToMatch(selector).map(
    (name) => literal(name) + (selector.by === 'clusters' ? '' : '*'),
  );
  const keys = patterns.flatMap((pattern) => CLUSTER_KEY_PREFIXES.map((prefix) => prefix + pattern));
  return chunks([`${TAG_PREFIX}*`, CLAIM_NAME_TAG, ...CLUSTER_VALUE_KEYS, ...keys], MOST_FILTER_VALUES).map(
    (Values) => ({ Name: 'tag-key', Values }),
  );
}

function byCluster(patterns: string[], runIds: string[]): Filter[][] {
  const keys = patterns.flatMap((pattern) => CLUSTER_KEY_PREFIXES.map((prefix) => prefix + pattern));
  const claims = patterns.map((pattern) => `${etcdClaimPrefix(pattern)}-etcd-*`);
  return [
    [{ Name: 'key', Values: keys }],
    byKeyAndValue(
      [TAG.run, TAG.cluster, CLAIM_NAME_TAG, ...CLUSTER_VALUE_KEYS],
      [...runIds, ...patterns, ...claims],
    ),
  ];
}

const byKeyAndValue = (keys: string[], values: string[]): Filter[] => [
  { Name: 'key', Values: keys },
  { Name: 'value', Values: values },
];

/** All the tags of these resources, whatever their kind. */
export async function tagsOfIds(aws: Aws, ids: string[]): Promise<Map<string, Tags>> {
  const rows = await Promise.all(
    chunks(ids, MOST_FILTER_VALUES).map((Values) => rowsMatching(aws, [{ Name: 'resource-id', Values }])),
  );
  const byId = indexBy(rows.flat(), ({ ResourceId }) => present([ResourceId]));
  return new Map([...byId].map(([id, tags]) => [id, fromAwsTags(tags)]));
}

/** Each tag with one of these keys, as a resource that has only that tag. */
export const rowsWithKeys = async (aws: Aws, Values: string[]): Promise<Resource[]> =>
  (await rowsMatching(aws, [{ Name: 'key', Values }])).map((row) =>
    unsupported(row.ResourceId ?? '', fromAwsTags([row])),
  );

const idsMatching = async (aws: Aws, filters: Filter[]): Promise<string[]> =>
  present((await rowsMatching(aws, filters)).map(({ ResourceId }) => ResourceId));

function rowsMatching(aws: Aws, Filters: Filter[]): Promise<TagDescription[]> {
  return allPages(async (NextToken) => {
    const answer = await aws.ec2(new DescribeTagsCommand({ Filters, NextToken, MaxResults: 1000 }));
    return [answer.Tags, answer.NextToken];
  });
}
