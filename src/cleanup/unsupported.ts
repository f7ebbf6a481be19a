import { GetResourcesCommand, type TagFilter } from '@aws-sdk/client-resource-groups-tagging-api';
import { allPages, type Aws } from '../aws/client.js';
import { fromAwsTags } from '../aws/tags.js';
import { chunks, unique } from '../base/lists.js';
import { CLUSTER_KEY_PREFIXES, TAG } from '../identity/tags.js';
import { Inventory } from './inventory.js';
import { BOOTSTRAP_SECRET_PREFIX } from './kinds/bootstrap-secret.js';
import { unsupported, type Resource } from './resource.js';
import { select, type Rules } from './selection.js';
import { clustersNamedBy, runOfUnnamedCluster, selectsCluster, type Scope } from './selector.js';

export const UNSUPPORTED_ACTIONS = ['tag:GetResources'];

/**
 * Kinds that cleanup lists for itself, and parts that go with them. The Tagging API shows them for
 * hours after they are deleted, so it is never believed about these.
 */
const HANDLED = new RegExp(
  '^arn:[^:]+:(' +
    'ec2:[^:]*:[^:]*:(instance|volume|snapshot|launch-template|network-interface|natgateway|elastic-ip|' +
    'internet-gateway|egress-only-internet-gateway|vpc-endpoint|vpc-peering-connection|route-table|subnet|' +
    'security-group|security-group-rule|network-acl|dhcp-options|vpc|spot-instances-request)/|' +
    'elasticloadbalancing:[^:]*:[^:]*:(loadbalancer|targetgroup|listener|listener-rule)/|' +
    'autoscaling:[^:]*:[^:]*:autoScalingGroup:|' +
    `secretsmanager:[^:]*:[^:]*:secret:${BOOTSTRAP_SECRET_PREFIX})`,
);

/** Selected resources of kinds that cleanup cannot delete, as the Tagging API tells of them. */
export async function findUnsupported(aws: Aws, known: Inventory, rules: Rules): Promise<Resource[]> {
  const clusters = unique([
    ...(rules.scope.by === 'clusters' ? rules.scope.names : []),
    ...known.all
      .flatMap(({ tags }) => clustersNamedBy(tags))
      .filter((name) => selectsCluster(rules.scope, name)),
  ]);
  const answers = await Promise.all(queriesFor(rules.scope, clusters).map((filters) => tagged(aws, filters)));
  const others = [...new Map(answers.flat().map((resource) => [resource.id, resource])).values()].filter(
    ({ id }) => !HANDLED.test(id) && !known.knows(id.slice(id.lastIndexOf('/') + 1)),
  );
  const { verdicts } = select(new Inventory([...known.all, ...others]), rules);
  return others.filter(({ id }) => verdicts.get(id)?.fate === 'selected');
}

/** The API has no wildcards and ANDs its filters, so each tag form is a call of its own. */
function queriesFor(scope: Scope, clusters: string[]): TagFilter[][] {
  if (scope.by === 'tags')
    return [Object.entries(scope.tags).map(([Key, value]) => ({ Key, Values: [value] }))];
  const names = clusters.filter((name) => runOfUnnamedCluster(name) === undefined);
  const runIds =
    scope.by === 'run' ? [scope.runId] : clusters.flatMap((name) => runOfUnnamedCluster(name) ?? []);
  const anyOf = (Key: string, values: string[]): TagFilter[][] =>
    chunks(values, 20).map((Values) => [{ Key, Values }]);
  return [
    ...anyOf(TAG.run, runIds),
    ...(scope.by === 'run' ? [] : anyOf(TAG.cluster, names)),
    ...names.flatMap((name) => CLUSTER_KEY_PREFIXES.flatMap((prefix) => anyOf(prefix + name, ['owned']))),
  ];
}

function tagged(aws: Aws, TagFilters: TagFilter[]): Promise<Resource[]> {
  return allPages(async (PaginationToken) => {
    const answer = await aws.tagging(
      new GetResourcesCommand({ TagFilters, PaginationToken, ResourcesPerPage: 100 }),
    );
    const resources = answer.ResourceTagMappingList?.map(({ ResourceARN = '', Tags }) =>
      unsupported(ResourceARN, fromAwsTags(Tags)),
    );
    return [resources, answer.PaginationToken];
  });
}
