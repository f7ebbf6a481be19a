import type { Aws } from '../../../aws/client.js';
import { AwsError } from '../../../aws/errors.js';
import { eks } from '../../../aws/services.js';
import { messageOf } from '../../../base/errors.js';
import type { Intention } from '../../../cluster/provisioner.js';
import type { ManagedCluster } from './cluster-objects.js';

export interface EksProof {
  isHere?: true;
  doubt?: Intention['doubt'];
}

const hostOf = (endpoint = ''): string => endpoint.replace(/^https:\/\//, '').toLowerCase();

/**
 * No two EKS clusters have one endpoint, so it tells which account a control plane is in, even in a shared VPC.
 * It proves nothing while either side has none.
 */
export async function eksProof({ eks: own }: ManagedCluster, aws: Aws | undefined): Promise<EksProof> {
  if (own?.name === undefined || !own.endpoint || !aws) return {};
  try {
    const { cluster } = await eks(aws, 'DescribeCluster', { name: own.name });
    if (!cluster?.endpoint) return {};
    return hostOf(cluster.endpoint) === hostOf(own.endpoint)
      ? { isHere: true }
      : { doubt: { why: `this account's EKS cluster ${own.name} is another of that name` } };
  } catch (error) {
    if (error instanceof AwsError && error.code === 'ResourceNotFoundException') return {};
    return { doubt: { why: `its EKS cluster could not be looked up: ${messageOf(error)}`, isUnknown: true } };
  }
}
