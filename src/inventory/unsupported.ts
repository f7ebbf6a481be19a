import {
  GetResourcesCommand,
  GetTagKeysCommand,
  GetTagValuesCommand,
  type GetResourcesInput,
  type TagFilter,
} from '@aws-sdk/client-resource-groups-tagging-api';
import { typedName } from '../aws/arns.js';
import { allPages, type Aws } from '../aws/client.js';
import { troubleOf } from '../aws/errors.js';
import { fromAwsTags } from '../aws/tags.js';
import { chunks, present, unique } from '../base/lists.js';
import { parseClusterName } from '../identity/names.js';
import { CLUSTER_KEY_PREFIXES, CLUSTER_VALUE_KEYS, clusterInKey, TAG } from '../identity/tags.js';
import { runIdOf } from './claims.js';
import { KINDS } from './kinds/index.js';
import { unsupported, type Resource } from './resource.js';
import { selectsCluster, type Scope } from './selector.js';

export const UNSUPPORTED_ACTIONS = ['tag:GetResources', 'tag:GetTagKeys', 'tag:GetTagValues'];

const NAMING_KEYS = [TAG.cluster, ...CLUSTER_VALUE_KEYS];

/** The Tagging API shows things for hours after they are deleted, so it is never believed about a kind that can be listed. */
export function isUnsupported({ id }: Resource): boolean {
  const type = typedName(id);
  return !KINDS.some(({ arnTypes }) => arnTypes.some((start) => type.startsWith(start)));
}

/** What the Tagging API shows with all of these tags, of any kind. */
export const taggedWith = (aws: Aws, TagFilters: TagFilter[]): Promise<Resource[]> =>
  tagged(aws, { TagFilters });

/** All that it shows of these services, a hundred a call. */
export const taggedInServices = (aws: Aws, ResourceTypeFilters: string[]): Promise<Resource[]> =>
  tagged(aws, { ResourceTypeFilters });

function tagged(aws: Aws, filters: GetResourcesInput): Promise<Resource[]> {
  return allPages(async (PaginationToken) => {
    const answer = await aws.tagging(
      new GetResourcesCommand({ ...filters, PaginationToken, ResourcesPerPage: 100 }),
    );
    const resources = answer.ResourceTagMappingList?.map(({ ResourceARN = '', Tags }) =>
      unsupported(ResourceARN, fromAwsTags(Tags)),
    );
    return [resources, answer.PaginationToken];
  });
}

/**
 * What the scope or the clusters in `names` may own among the kinds that cleanup cannot delete.
 * The API has no wildcards and ANDs its filters, so each tag form is a call of its own.
 */
export async function findUnsupported(
  aws: Aws,
  scope: Scope,
  names: string[],
  isOpenEnded: boolean,
): Promise<Resource[]> {
  const anyOf = (Key: string, values: string[]): TagFilter[] =>
    chunks(values, 20).map((Values) => ({ Key, Values }));
  const ask = async (filters: TagFilter[]): Promise<Resource[]> =>
    (await Promise.all(filters.map((filter) => taggedWith(aws, [filter])))).flat().filter(isUnsupported);
  const ofClusters = (clusters: string[]): Promise<Resource[]> =>
    ask([
      ...NAMING_KEYS.flatMap((key) => anyOf(key, clusters)),
      ...clusters.flatMap((name) =>
        CLUSTER_KEY_PREFIXES.flatMap((prefix) => anyOf(prefix + name, ['owned'])),
      ),
    ]);
  if (scope.by === 'tags') {
    const filters = Object.entries(scope.tags).map(([Key, value]) => ({ Key, Values: [value] }));
    return (await Promise.all([taggedWith(aws, filters), ofClusters(names)])).flat().filter(isUnsupported);
  }
  const isWanted = (name: string): boolean =>
    !names.includes(name) &&
    (scope.by === 'run' ? selectsCluster(scope, name) : parseClusterName(name) !== undefined);

  const found = await Promise.all([
    ask(anyOf(TAG.run, scope.by === 'run' ? [scope.runId] : unique(present(names.map(runIdOf))))),
    ofClusters(names.filter((name) => runIdOf(name) === undefined)),
    isOpenEnded ? clustersInTags(aws).then((all) => ofClusters(all.filter(isWanted))) : [],
  ]);
  return found.flat();
}

/** The names that any tag in the region gives a cluster, which leads to one that has nothing else left. */
async function clustersInTags(aws: Aws): Promise<string[]> {
  try {
    const keys = await allPages(async (PaginationToken) => {
      const answer = await aws.tagging(new GetTagKeysCommand({ PaginationToken }));
      return [answer.TagKeys, answer.PaginationToken];
    });
    const values = NAMING_KEYS.filter((key) => keys.includes(key)).map((Key) =>
      allPages(async (PaginationToken) => {
        const answer = await aws.tagging(new GetTagValuesCommand({ Key, PaginationToken }));
        return [answer.TagValues, answer.PaginationToken];
      }),
    );
    return unique([...present(keys.map(clusterInKey)), ...(await Promise.all(values)).flat()]);
  } catch (error) {
    // The first release's policy lacks these two calls.
    if (troubleOf(error) === 'denied') return [];
    throw error;
  }
}
