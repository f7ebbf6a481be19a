import { isTrue, NODES } from '../../kube/objects.js';
import {
  condition,
  control,
  deleteAll,
  each,
  setFinalizer,
  update,
  updateStatus,
  type Seat,
} from '../kubernetes/control-loop.js';
import type { World } from '../world.js';
import {
  AWS_CLUSTERS,
  CLUSTERS,
  CONTROL_PLANE_LABEL,
  K0S_CONTROL_PLANES,
  MACHINES,
  named,
  ownedOf,
  ownerAmong,
  WORKER_CONFIGS,
  type Cluster,
  type HostedControlPlane,
  type K0sControlPlane,
  type UserData,
} from './kinds.js';
import { makeMachine, missingNames, writeSecret } from './machines.js';

const FINALIZER = 'k0s.controlplane.cluster.x-k8s.io';

/** Reports on a control plane of either kind, and writes its kubeconfig Secret once it has one. */
export async function publishControlPlane(
  { kube }: Seat,
  cluster: Cluster,
  plane: K0sControlPlane | HostedControlPlane,
  { kubeconfig, readyReplicas }: { kubeconfig: string | undefined; readyReplicas: number },
): Promise<void> {
  const planeApi = {
    apiVersion: K0S_CONTROL_PLANES.apiVersion,
    kind: cluster.spec.controlPlaneRef?.kind ?? '',
  };
  const isUp = kubeconfig !== undefined;
  if (isUp && !isTrue(plane, 'Available'))
    await writeSecret(kube, `${cluster.metadata.name}-kubeconfig`, kubeconfig, planeApi, plane);
  await updateStatus(kube, planeApi, plane, {
    replicas: plane.spec.replicas ?? 1,
    readyReplicas,
    // The version as k0s itself reports it, which is not always how it was asked for.
    version: isUp ? plane.spec.version?.replace('-k0s.', '+k0s.').replace(/^[^+]*$/, '$&+k0s.0') : undefined,
    initialization: isUp ? { controlPlaneInitialized: true } : undefined,
    conditions: [condition(plane, 'Available', isUp, isUp ? '' : 'ClusterClientCreationFailed')],
  });
}

/** k0smotron's K0sControlPlane controller. */
export function startK0sControlPlaneController(world: World, seat: Seat): void {
  const { kube } = seat;
  const queries = {
    planes: { api: K0S_CONTROL_PLANES },
    clusters: { api: CLUSTERS },
    awsClusters: { api: AWS_CLUSTERS },
    machines: { api: MACHINES },
  };
  control(seat, 'k0scontrolplane', queries, (lists) =>
    each(lists.planes, async (plane) => {
      const machines = ownedOf(lists.machines, plane);
      if (plane.metadata.deletionTimestamp) {
        if (!(await deleteAll(kube, MACHINES, machines)))
          await setFinalizer(kube, K0S_CONTROL_PLANES, plane, FINALIZER, false);
        return;
      }
      const cluster = ownerAmong(lists.clusters, plane);
      if (!cluster?.spec.controlPlaneEndpoint) return;
      await setFinalizer(kube, K0S_CONTROL_PLANES, plane, FINALIZER, true);

      const { version, machineTemplate, k0sConfigSpec } = plane.spec;
      const clusterName = cluster.metadata.name;
      for (const name of missingNames(plane, plane.spec.replicas, machines)) {
        const userData: UserData = {
          cluster: clusterName,
          nodeName: name,
          args: k0sConfigSpec.args ?? [],
          controller: { config: k0sConfigSpec.k0s },
        };
        await writeSecret(kube, name, JSON.stringify(userData), K0S_CONTROL_PLANES, plane);
        const spec = {
          clusterName,
          version,
          bootstrap: { dataSecretName: name },
          infrastructureRef: machineTemplate.infrastructureRef,
        };
        await makeMachine(kube, {
          name,
          owner: plane,
          ownerApi: K0S_CONTROL_PLANES,
          labels: { [CONTROL_PLANE_LABEL]: 'true' },
          spec,
        });
      }

      const awsCluster = named(lists.awsClusters, cluster, cluster.spec.infrastructureRef?.name);
      if (awsCluster && world.hasFault('ssl-health-check')) {
        return update(kube, AWS_CLUSTERS, awsCluster, {
          spec: { controlPlaneLoadBalancer: { healthCheckProtocol: 'SSL' } },
        });
      }
      // The classic load balancer's default check, SSL, never finds the API server healthy.
      const { healthCheckProtocol = 'SSL' } = awsCluster?.spec.controlPlaneLoadBalancer ?? {};
      const kubeconfig =
        healthCheckProtocol === 'SSL' ? undefined : world.clusters.get(clusterName)?.plane.kubeconfig;
      await publishControlPlane(seat, cluster, plane, {
        kubeconfig,
        readyReplicas: machines.filter((machine) => isTrue(machine, 'Ready')).length,
      });
    }),
  );
}

/** k0smotron's bootstrap controllers: user data for workers, and each Machine's provider id on its Node. */
export function startBootstrapController(world: World, seat: Seat): void {
  const { kube } = seat;
  control(
    seat,
    'k0sworkerconfig',
    { configs: { api: WORKER_CONFIGS }, machines: { api: MACHINES }, clusters: { api: CLUSTERS } },
    (lists) =>
      each(lists.machines, async (machine) => {
        const { clusterName, providerID, bootstrap } = machine.spec;
        const { name } = machine.metadata;
        const [config] = ownedOf(lists.configs, machine);
        // A join token can be had only from a running control plane.
        if (
          config &&
          !bootstrap.dataSecretName &&
          named(lists.clusters, machine, clusterName)?.status?.initialization?.controlPlaneInitialized
        ) {
          const userData: UserData = { cluster: clusterName, nodeName: name, args: config.spec.args ?? [] };
          await writeSecret(kube, name, JSON.stringify(userData), WORKER_CONFIGS, config);
          await update(kube, MACHINES, machine, { spec: { bootstrap: { dataSecretName: name } } });
        }
        const guest =
          providerID && !machine.status?.nodeRef ? world.clusters.get(clusterName)?.plane.kube : undefined;
        const node = await guest?.get(NODES, { name });
        if (node && !node.spec?.providerID && !world.hasFault('machine-without-node'))
          await guest?.patch(NODES, { name }, { spec: { providerID } });
      }),
  );
}
