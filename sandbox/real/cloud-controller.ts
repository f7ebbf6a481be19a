import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { INSTANCE_KEY } from '../aws/policy.js';
import { tagsOf } from '../aws/region.js';
import { textAt } from '../aws/wire.js';
import { Daemon } from '../daemon.js';
import type { LocalCluster, Sandbox } from '../sandbox.js';
import { kubernetesKey } from '../stand-ins/aws-api.js';
import { CLOUD_CONTROLLER } from './folder.js';

export interface Placement {
  region: string;
  /** The instance that its pod runs on. */
  instanceId: string;
  clusterId: string | undefined;
}

/** Runs the real cloud controller with its node's rights. A cloud config tells it what the metadata service would. */
export async function runCloudController(
  sandbox: Sandbox,
  { name, plane }: LocalCluster,
  program: string,
  { region, instanceId, clusterId }: Placement,
): Promise<void> {
  const instance = (await sandbox.gateway.region(region)).get(instanceId) ?? {};
  const tag = Object.keys(tagsOf(instance)).find((key) => key.startsWith(kubernetesKey('')));
  const settings = {
    Region: region,
    VPC: textAt(instance, 'vpcId'),
    SubnetID: textAt(instance, 'subnetId'),
    KubernetesClusterID: clusterId ?? tag?.slice(kubernetesKey('').length),
  };
  const path = join(plane.folder, CLOUD_CONTROLLER);
  const lines = Object.entries(settings).map(([key, value = '']) => `${key} = "${value}"\n`);
  await writeFile(`${path}.conf`, `[Global]\n${lines.join('')}`);

  const args = [
    ...['--cloud-provider=aws', `--cloud-config=${path}.conf`, '--configure-cloud-routes=false', '--v=2'],
    ...[`--kubeconfig=${join(plane.folder, 'admin.kubeconfig')}`, '--leader-elect=false', '--secure-port=0'],
  ];
  const env = {
    AWS_ACCESS_KEY_ID: INSTANCE_KEY,
    AWS_SECRET_ACCESS_KEY: INSTANCE_KEY,
    AWS_ENDPOINT_URL: sandbox.gateway.url,
    AWS_EC2_METADATA_DISABLED: 'true',
    HOME: plane.folder,
  };
  const daemon = plane.adopt(CLOUD_CONTROLLER, () => new Daemon(program, args, `${path}.log`, env));
  void daemon.ended.then(() => {
    if (!plane.signal.aborted)
      sandbox.reportError(`${CLOUD_CONTROLLER} has ended in ${name}:\n${daemon.lastLines()}`);
  });
}
