import { control, each, update, type Manager } from '../kubernetes/control-loop.js';
import type { Sandbox } from '../sandbox.js';
import { startControlPlaneController } from './control-planes.js';
import {
  CLUSTERS,
  CONTROL_PLANE_ROLE,
  hasHealthyNode,
  isInitialized,
  KUBEADM_CONFIGS,
  KUBEADM_CONTROL_PLANES,
  MACHINE_POOLS,
  MACHINES,
  named,
  ownerAmong,
  type KubeadmNode,
  type UserData,
} from './kinds.js';
import { writeSecret } from './machines.js';

/** Only the cloud controller gives such a node its provider id, so without the flag its Machine never finds it. */
function nodeOf(configuration: KubeadmNode | undefined, isController: boolean): UserData['node'] {
  const args = configuration?.nodeRegistration?.kubeletExtraArgs ?? {};
  const provider = Array.isArray(args)
    ? args.find(({ name }) => name === 'cloud-provider')?.value
    : args['cloud-provider'];
  return {
    labels: isController ? { [CONTROL_PLANE_ROLE]: '' } : {},
    taints: isController ? [{ key: CONTROL_PLANE_ROLE, effect: 'NoSchedule' }] : [],
    hasCloudProvider: provider === 'external',
    hasCni: false,
    kubeletRoot: '/var/lib/kubelet',
  };
}

export const startKubeadmControlPlaneController = (sandbox: Sandbox, manager: Manager): void =>
  startControlPlaneController(sandbox, manager, {
    api: KUBEADM_CONTROL_PLANES,
    finalizer: 'kubeadm.controlplane.cluster.x-k8s.io',
    labelValue: '',
    machineTemplateOf: ({ spec: { machineTemplate } }) =>
      ('spec' in machineTemplate ? machineTemplate.spec : machineTemplate).infrastructureRef,
    userDataOf: ({ spec: { kubeadmConfigSpec: config } }, name) => ({
      node: nodeOf(name.endsWith('-0') ? config?.initConfiguration : config?.joinConfiguration, true),
      controller: {},
    }),
    // It reaches etcd and the other components through the Node of each Machine, Ready or not.
    healthOf: (machines) => ({
      readyReplicas: machines.filter(hasHealthyNode).length,
      unavailableReason: machines.some(({ status }) => status?.nodeRef)
        ? undefined
        : 'Waiting for etcd to report the list of members',
    }),
  });

/** User data for the workers of a MachineDeployment, and for a whole MachinePool. */
export function startKubeadmBootstrapController(_sandbox: Sandbox, manager: Manager): void {
  const { kube } = manager;
  const queries = {
    configs: { api: KUBEADM_CONFIGS },
    machines: { api: MACHINES },
    pools: { api: MACHINE_POOLS },
    clusters: { api: CLUSTERS },
  };
  control(manager, 'kubeadmconfig', queries, (lists) =>
    each(lists.configs, async (config) => {
      const [machine, pool] = [ownerAmong(lists.machines, config), ownerAmong(lists.pools, config)];
      const spec = machine?.spec ?? pool?.spec.template.spec;
      if (
        !spec ||
        spec.bootstrap.dataSecretName ||
        !isInitialized(named(lists.clusters, config, spec.clusterName))
      )
        return;

      const userData: UserData = {
        cluster: spec.clusterName,
        node: nodeOf(config.spec?.joinConfiguration, false),
      };
      await writeSecret(kube, config.metadata.name, JSON.stringify(userData), config);
      const change = { spec: { bootstrap: { dataSecretName: config.metadata.name } } };
      if (machine) await update(kube, MACHINES, machine, change);
      if (pool) await update(kube, MACHINE_POOLS, pool, { spec: { template: change } });
    }),
  );
}
