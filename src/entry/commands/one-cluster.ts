import { confirmAccount } from '../../aws/account.js';
import { connectAws, type Aws } from '../../aws/client.js';
import { InputError } from '../../base/errors.js';
import type { Options, Settings } from '../../base/options.js';
import { anyClusterName } from '../../cleanup/options.js';
import { commonOptions } from '../../cluster/options.js';
import { requireRegion } from './environment.js';

export const oneClusterOptions = {
  'cluster-name': { description: 'The cluster, as `list` shows it.', value: anyClusterName },
  region: commonOptions.region,
  'account-id': commonOptions['account-id'],
} satisfies Options;

export async function openOneCluster(
  { clusterName, region, accountId }: Settings<typeof oneClusterOptions>,
  signal: AbortSignal,
): Promise<{ aws: Aws; clusterName: string }> {
  if (clusterName === undefined)
    throw new InputError('cluster-name is needed. To see them: cluster-e2e list');
  const aws = connectAws({ region: requireRegion(region), signal });
  await confirmAccount(aws, accountId);
  return { aws, clusterName };
}
