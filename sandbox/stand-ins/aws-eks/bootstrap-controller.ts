import { stringify } from 'yaml';
import { parseKubeconfig } from '../../../src/kube/kubeconfig.js';
import { decodeSecret, SECRETS } from '../../../src/kube/objects.js';
import { control, each, update, type Manager } from '../../kubernetes/control-loop.js';
import { CLUSTERS, isInitialized, MACHINE_POOLS, MACHINES, named, ownerAmong } from '../kinds.js';
import { writeSecret } from '../machines.js';
import { EKS_CONFIGS, MANAGED_PLANES, NODEADM_CONFIGS, planeOf } from './kinds.js';

/** For Amazon Linux 2, whose script asks EKS for the rest. */
const bootstrapScript = (name: string): string =>
  `#cloud-config\n${stringify({ runcmd: [`/etc/eks/bootstrap.sh ${name}`] })}`;

/** For Amazon Linux 2023. */
function nodeConfig(name: string, kubeconfig: string): string {
  const { server, caData } = parseKubeconfig(kubeconfig, () => undefined).getCurrentCluster() ?? {};
  const cluster = { name, apiServerEndpoint: server, certificateAuthority: caData, cidr: '172.20.0.0/16' };
  const config = stringify(
    { apiVersion: 'node.eks.aws/v1alpha1', kind: 'NodeConfig', spec: { cluster } },
    { lineWidth: 0 },
  );
  return [
    'MIME-Version: 1.0',
    'Content-Type: multipart/mixed; boundary="//"\n',
    '--//',
    'Content-Type: application/node.eks.aws\n',
    `---\n${config}`,
    '--//--\n',
  ].join('\n');
}

/** The EKSConfig and NodeadmConfig controllers. They write only what a node needs to find its cluster. */
export function startEksBootstrapController(manager: Manager): void {
  const { kube } = manager;
  const queries = {
    scripts: { api: EKS_CONFIGS },
    configs: { api: NODEADM_CONFIGS },
    machines: { api: MACHINES },
    pools: { api: MACHINE_POOLS },
    planes: { api: MANAGED_PLANES },
    clusters: { api: CLUSTERS },
  };
  control(manager, 'eksconfig', queries, (lists) =>
    each([...lists.scripts, ...lists.configs], async (config) => {
      const [machine, pool] = [ownerAmong(lists.machines, config), ownerAmong(lists.pools, config)];
      const spec = machine?.spec ?? pool?.spec.template.spec;
      const cluster = named(lists.clusters, config, spec?.clusterName);
      const eksName = planeOf(lists.planes, cluster)?.spec.eksClusterName;
      if (!spec || !eksName || spec.bootstrap.dataSecretName || !isInitialized(cluster)) return;

      const { name, namespace } = config.metadata;
      const kubeconfig = decodeSecret(
        await kube.get(SECRETS, { name: `${spec.clusterName}-kubeconfig`, namespace }),
        'value',
      );
      const userData = lists.scripts.includes(config)
        ? bootstrapScript(eksName)
        : nodeConfig(eksName, kubeconfig ?? '');
      await writeSecret(kube, name, userData, config);
      const change = { spec: { bootstrap: { dataSecretName: name } } };
      if (machine) await update(kube, MACHINES, machine, change);
      if (pool) await update(kube, MACHINE_POOLS, pool, { spec: { template: change } });
    }),
  );
}
