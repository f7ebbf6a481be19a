import { NODES } from '../../src/kube/objects.js';
import { control, each, update, type Manager } from '../kubernetes/control-loop.js';
import type { Sandbox } from '../sandbox.js';
import { k0sController, k0sWorker } from './bootstrap-data.js';
import { startControlPlaneController } from './control-planes.js';
import {
  CLUSTERS,
  isInitialized,
  K0S_CONTROL_PLANES,
  MACHINES,
  named,
  ownedOf,
  WORKER_CONFIGS,
} from './kinds.js';
import { writeSecret } from './machines.js';

export const asK0sReports = (version: string): string =>
  version.replace('-k0s.', '+k0s.').replace(/^[^+]*$/, '$&+k0s.0');

/** k0smotron's K0sControlPlane controller. */
export const startK0sControlPlaneController = (sandbox: Sandbox, manager: Manager): void =>
  startControlPlaneController(sandbox, manager, {
    api: K0S_CONTROL_PLANES,
    finalizer: 'k0s.controlplane.cluster.x-k8s.io',
    labelValue: 'true',
    machineTemplateOf: ({ spec }) => spec.machineTemplate.infrastructureRef,
    userDataOf: ({ spec }, cluster, { name, isFirst }) =>
      k0sController(cluster, { name, version: spec.version }, spec.k0sConfigSpec, isFirst),
    reported: asK0sReports,
    updatesInPlace: ({ spec }) => (spec.updateStrategy ?? 'InPlace') === 'InPlace',
  });

/** k0smotron's bootstrap controllers: user data for workers, and each Machine's provider id on its Node. */
export function startBootstrapController(sandbox: Sandbox, manager: Manager): void {
  const { kube } = manager;
  const queries = {
    configs: { api: WORKER_CONFIGS },
    machines: { api: MACHINES },
    clusters: { api: CLUSTERS },
  };
  control(manager, 'k0sworkerconfig', queries, (lists) =>
    each(lists.machines, async (machine) => {
      const { clusterName, providerID, bootstrap } = machine.spec;
      const { name } = machine.metadata;
      const [config] = ownedOf(lists.configs, machine);
      const cluster = named(lists.clusters, machine, clusterName);
      // A join token can be had only from a running control plane.
      if (config && cluster && !bootstrap.dataSecretName && isInitialized(cluster)) {
        await writeSecret(
          kube,
          name,
          k0sWorker(
            cluster,
            { name, version: config.spec.version ?? machine.spec.version },
            config.spec.args,
          ),
          config,
        );
        await update(kube, MACHINES, machine, { spec: { bootstrap: { dataSecretName: name } } });
      }
      const guest =
        providerID && !machine.status?.nodeRef ? sandbox.clusters.get(clusterName)?.plane.kube : undefined;
      const node = await guest?.get(NODES, { name });
      if (node && !node.spec?.providerID && !sandbox.hasFault('machine-without-node'))
        await guest?.patch(NODES, { name }, { spec: { providerID } });
    }),
  );
}
