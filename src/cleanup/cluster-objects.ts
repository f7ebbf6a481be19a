import { clusterOfEtcdClaim, isKept, isOfOtherRepository, type Tags } from '../identity/tags.js';
import type { Kube } from '../kube/client.js';
import { AWS_CLUSTERS, CLUSTERS, type Cluster } from '../kube/cluster-api.js';
import { CLAIMS, pathOf, type Claim } from '../kube/objects.js';
import type { Rules } from './selection.js';

/** What a management cluster holds of one cluster. A hosted one's etcd claims outlive its Cluster. */
export interface ManagedCluster {
  name: string;
  cluster?: Cluster;
  claims: Claim[];
  /** The tags that its resources get in AWS. */
  tags: Tags;
  region?: string;
}

export async function listManagedClusters(management: Kube): Promise<ManagedCluster[]> {
  const [clusters, awsClusters, claims] = await Promise.all([
    management.list({ api: CLUSTERS }),
    management.list({ api: AWS_CLUSTERS }),
    management.list({ api: CLAIMS }),
  ]);
  const managed = new Map<string, ManagedCluster>();
  for (const cluster of clusters) {
    const { name, namespace } = cluster.metadata;
    const infrastructure = `${namespace ?? ''}/${cluster.spec?.infrastructureRef?.name ?? ''}`;
    const { additionalTags: tags = {}, region } =
      awsClusters.find((item) => pathOf(item) === infrastructure)?.spec ?? {};
    managed.set(pathOf(cluster), { name, cluster, claims: [], tags, region });
  }
  for (const claim of claims) {
    const name = clusterOfEtcdClaim(claim.metadata.name);
    if (name === undefined) continue;
    const path = `${claim.metadata.namespace ?? ''}/${name}`;
    const entry = managed.get(path) ?? { name, claims: [], tags: {} };
    entry.claims.push(claim);
    managed.set(path, entry);
  }
  return [...managed.values()];
}

/** Whether its own tags spare it, even if nothing of it is in AWS yet. */
export function isSparedByTags(
  { tags }: ManagedCluster,
  rules: Pick<Rules, 'repository' | 'ignoreKeep'>,
): boolean {
  return isOfOtherRepository(tags, rules.repository) || (!rules.ignoreKeep && isKept(tags, Date.now()));
}

const PAUSED_BY_US = 'cluster-e2e/paused';

/** Stops its controllers from making things anew, without having them take its network down. */
export async function pauseManagedCluster(management: Kube, { cluster }: ManagedCluster): Promise<void> {
  const patch = { metadata: { annotations: { [PAUSED_BY_US]: 'true' } }, spec: { paused: true } };
  if (cluster) await management.patch(CLUSTERS, cluster.metadata, patch);
}

/** Only the Cluster: deleting its other objects with it leaves machines that nothing can remove. */
export async function deleteManagedCluster(
  management: Kube,
  { cluster, claims }: ManagedCluster,
): Promise<void> {
  if (cluster?.metadata.annotations?.[PAUSED_BY_US])
    await management.patch(CLUSTERS, cluster.metadata, { spec: { paused: false } });
  if (cluster) await management.delete(CLUSTERS, cluster.metadata);
  for (const claim of claims) await management.delete(CLAIMS, claim.metadata);
}
