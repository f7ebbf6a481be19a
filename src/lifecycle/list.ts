import type { Aws } from '../aws/client.js';
import { indexBy, present, unique } from '../base/lists.js';
import { parseClusterName } from '../identity/names.js';
import { formatTime, isKept, isOfOtherRepository, latestTime, TAG } from '../identity/tags.js';
import { namesIn, runIdOf } from '../inventory/claims.js';
import { isEksCluster, isInstance, type Resource } from '../inventory/resource.js';
import { Scanner, type RegionScan } from '../inventory/scanner.js';

/** What costs money by the hour. */
export interface Billed {
  /** By type. */
  instances: Record<string, number>;
  controlPlanes: number;
  natGateways: number;
  loadBalancers: number;
  volumes: number;
  addresses: number;
}

export interface ListedCluster {
  /** What carries only a run's tags is listed as `(run 101)`. */
  name: string;
  region: string;
  repository?: string;
  runId?: string;
  url?: string;
  createdAt?: string;
  expires?: string;
  /** The keep tag, while it is in force. */
  keep?: string;
  billed: Billed;
  resources: number;
}

export interface ListResult {
  result: 'passed' | 'incomplete';
  regions: string[];
  clusters: ListedCluster[];
  /** Why there may be more. */
  problems: string[];
}

export interface ListOptions {
  /** Undefined: every repository's. */
  repository?: string;
  serverUrl: string;
}

/** The clusters that runs have in these regions. It changes nothing. */
export async function listClusters(regions: Aws[], options: ListOptions): Promise<ListResult> {
  const { repository } = options;
  const scan = await new Scanner(regions, {
    selector: { by: 'abandoned' },
    ownersAmong: (evidence) => ownersOfRuns(evidence, repository),
    repository,
    ignoreKeep: true,
    isRegionalOnly: true,
  }).scan();
  const clusters = scan.regions
    .flatMap((region) => [...partsByCluster(region)].map((one) => describe(region, ...one, options)))
    .sort((a, b) => (a.createdAt ?? '').localeCompare(b.createdAt ?? '') || a.name.localeCompare(b.name));
  const problems = unique(scan.failures.map(({ message }) => message));
  return {
    result: problems.length > 0 ? 'incomplete' : 'passed',
    regions: regions.map(({ region }) => region),
    clusters,
    problems,
  };
}

const ownersOfRuns = (evidence: Resource[], repository: string | undefined): string[] =>
  unique(
    evidence
      .filter(({ tags }) => !isOfOtherRepository(tags, repository))
      .flatMap(({ tags }) =>
        namesIn(tags).filter((name) => parseClusterName(name) ?? runIdOf(name) ?? name === tags[TAG.cluster]),
      ),
  );

function partsByCluster({ selection }: RegionScan): Map<string, Resource[]> {
  const clusterOf = (resource: Resource | undefined): string | undefined => {
    const owners = resource
      ? selection.ownersOf(resource).filter((one) => selection.takesCluster(one, resource))
      : [];
    return owners.find((owner) => !runIdOf(owner)) ?? owners[0];
  };
  const names = new Map(
    [...selection.verdicts.values()]
      .filter(({ fate, resource }) => fate !== 'spared' && resource.state !== 'deleting')
      .map((one) => [
        one.resource,
        clusterOf(one.resource) ?? clusterOf('through' in one ? one.through : undefined),
      ]),
  );
  return indexBy(names.keys(), (resource) => present([names.get(resource)]));
}

function describe(
  { aws }: RegionScan,
  name: string,
  parts: Resource[],
  { serverUrl }: ListOptions,
): ListedCluster {
  // On a guest's volume, a host's tags are copies.
  const own = parts.filter(({ tags }) => [name, undefined].includes(tags[TAG.cluster]));
  const values = (key: string): string[] => present(own.map(({ tags }) => tags[key]));
  const [repository] = values(TAG.repository);
  const runId = parseClusterName(name)?.runId ?? values(TAG.run)[0];
  const isWorkflows = /^[\w.-]+\/[\w.-]+$/.test(repository ?? '') && /^\d+$/.test(runId ?? '');
  const [createdAt] = present(parts.map((one) => one.createdAt)).sort((a, b) => a - b);
  const keeps = own.filter(({ tags }) => isKept(tags, Date.now())).map(({ tags }) => tags[TAG.keep]);
  return {
    name: runIdOf(name) ? `(run ${runId ?? ''})` : name,
    region: aws.region,
    repository,
    runId,
    url: isWorkflows ? `${serverUrl}/${repository ?? ''}/actions/runs/${runId ?? ''}` : undefined,
    createdAt: createdAt === undefined ? undefined : formatTime(createdAt),
    expires: latestTime(values(TAG.expires)),
    keep: latestTime(keeps),
    billed: billedAmong(parts),
    resources: parts.length,
  };
}

function billedAmong(parts: Resource[]): Billed {
  const countOf = (...kinds: string[]): number => parts.filter(({ kind }) => kinds.includes(kind)).length;
  const byType = indexBy(parts.filter(isInstance), ({ instanceType = 'unknown' }) => [instanceType]);
  return {
    instances: Object.fromEntries([...byType].map(([type, all]) => [type, all.length])),
    controlPlanes: parts.filter(isEksCluster).length,
    natGateways: countOf('nat-gateway'),
    loadBalancers: countOf('classic-load-balancer', 'load-balancer'),
    volumes: countOf('volume'),
    addresses: countOf('elastic-ip'),
  };
}
