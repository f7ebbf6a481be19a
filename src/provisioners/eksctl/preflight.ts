import { allPages, type Aws } from '../../aws/client.js';
import { AwsError, recoverable } from '../../aws/errors.js';
import { eks } from '../../aws/services.js';
import { InputError } from '../../base/errors.js';
import { present } from '../../base/lists.js';
import { awaitHeadroom } from '../../cluster/quotas.js';
import type { ClusterRequest } from '../../cluster/request.js';
import { fieldAt } from '../../kube/objects.js';
import type { Step } from '../../report/events.js';
import type { ClusterConfig } from './read.js';

/** Finds out, before anything is made, what would otherwise show only after minutes. */
export async function preflight(
  aws: Aws,
  request: ClusterRequest,
  config: ClusterConfig,
  step: Step,
): Promise<void> {
  const { expiration } = await aws.credentials();
  if (expiration && expiration.getTime() < Date.now() + request.timeoutMs)
    step.warn(
      `The AWS credentials expire at ${expiration.toISOString()}, before the time-out, and eksctl needs them until it ends.`,
    );
  const version = fieldAt(config, 'metadata.version');
  if (typeof version === 'string' && /^\d/.test(version)) await requireVersion(aws, version, step.warn);
  const { zones, natGateways } = networkOf(config, aws.region);
  await awaitHeadroom(aws, zones, request.quotaWaitMs, step, natGateways);
}

export async function requireVersion(aws: Aws, version: string, warn: Step['warn']): Promise<void> {
  const listed = await allPages(async (nextToken) => {
    const answer = await eks(aws, 'DescribeClusterVersions', { nextToken });
    return [answer.clusterVersions, answer.nextToken];
  }).catch(recoverable);
  if (listed instanceof AwsError) return warn(`The Kubernetes version was not checked: ${listed.message}`);
  const offered = present(
    listed.map((one) => one.versionStatus !== 'UNSUPPORTED' && one.clusterVersion),
  ).sort();
  if (!offered.includes(version))
    throw new InputError(
      `EKS does not offer Kubernetes ${version} in ${aws.region}. It offers ${offered.join(', ')}.`,
    );
}

/** What eksctl would make. `zones` is 0 if the cluster borrows a network. */
export function networkOf(config: ClusterConfig, region: string): { zones: number; natGateways: number } {
  if (fieldAt(config, 'vpc.id') ?? fieldAt(config, 'vpc.subnets')) return { zones: 0, natGateways: 0 };
  const zones = Array.isArray(config.availabilityZones)
    ? config.availabilityZones.length
    : region === 'us-east-1'
      ? 2
      : 3;
  const isIpv6 = String(fieldAt(config, 'kubernetesNetworkConfig.ipFamily')).toLowerCase() === 'ipv6';
  const mode =
    fieldAt(config, 'privateCluster.enabled') === true ? 'Disable' : fieldAt(config, 'vpc.nat.gateway');
  return { zones, natGateways: mode === 'Disable' ? 0 : mode === 'HighlyAvailable' && !isIpv6 ? zones : 1 };
}
