import { parse } from 'yaml';
import { installClusterDns } from '../kubernetes/cluster-dns.js';
import type { LocalCluster, World } from '../world.js';
import { installCloudController } from './cloud-controller.js';
import { installEbsDriver } from './ebs-driver.js';
import type { K0sConfig } from './kinds.js';

/** What k0s installs in a new cluster: DNS, and the Helm charts that its configuration lists. */
export async function installAddOns(
  world: World,
  cluster: LocalCluster,
  region: string,
  config: K0sConfig | undefined,
): Promise<void> {
  if (world.yard) await installClusterDns(cluster.plane.kube, world.programs);
  for (const { chartname, values = '' } of config?.spec?.extensions?.helm?.charts ?? []) {
    const given: unknown = parse(values, { version: '1.1' });
    if (chartname.endsWith('/aws-ebs-csi-driver')) await installEbsDriver(world, cluster, region, given);
    if (chartname.endsWith('/aws-cloud-controller-manager') && !world.hasFault('no-cloud-controller')) {
      await installCloudController(world, cluster, region, given);
    }
  }
}
