import { manifest, ownedBy, type WithConditions } from '../../src/kube/objects.js';
import {
  condition,
  control,
  deleteAll,
  each,
  oldCondition,
  setFinalizer,
  updateStatus,
  type Manager,
} from '../kubernetes/control-loop.js';
import type { Sandbox } from '../sandbox.js';
import { follow } from './cluster-controller.js';
import {
  CLUSTER_NAME,
  CLUSTERS,
  hasHealthyNode,
  isV1beta1,
  MACHINE_DEPLOYMENTS,
  MACHINE_SETS,
  MACHINES,
  named,
  ownedOf,
  ownerAmong,
  refFrom,
  type ControlPlane,
  type MachineDeployment,
  type Template,
} from './kinds.js';
import { makeMachine, nextStep } from './machines.js';
import { withOldStatus } from './old-status.js';

const FINALIZER = 'cluster.x-k8s.io/machinedeployment';
const HELD_BACK =
  'Scaling up is blocked because the control plane is upgrading ("ControlPlaneIsStable" preflight check failed)';

/** Cluster API's MachineDeployment controller. It owns its Machines directly; its MachineSet only reports. */
export function startDeploymentController(sandbox: Sandbox, manager: Manager): void {
  const { kube } = manager;
  const queries = {
    deployments: { api: MACHINE_DEPLOYMENTS },
    sets: { api: MACHINE_SETS },
    machines: { api: MACHINES },
    clusters: { api: CLUSTERS },
  };
  control(manager, 'machinedeployment', queries, (lists) =>
    each(lists.deployments, async (deployment) => {
      const { metadata, spec } = deployment;
      const machines = ownedOf(lists.machines, deployment);
      if (metadata.deletionTimestamp) {
        if (!(await deleteAll(kube, MACHINES, machines)))
          await setFinalizer(kube, MACHINE_DEPLOYMENTS, deployment, FINALIZER, false);
        return;
      }
      const cluster = ownerAmong(lists.clusters, deployment);
      if (!cluster) return;
      await setFinalizer(kube, MACHINE_DEPLOYMENTS, deployment, FINALIZER, true);

      const { missing, surplus } = nextStep(
        deployment,
        { ...spec, version: spec.template.spec.version },
        machines,
      );
      await deleteAll(kube, MACHINES, surplus);
      const plane =
        missing.length > 0
          ? await follow<ControlPlane>(kube, cluster, cluster.spec.controlPlaneRef)
          : undefined;
      const isSkipped = /ControlPlaneIsStable|All/.test(
        metadata.annotations?.['machineset.cluster.x-k8s.io/skip-preflight-checks'] ?? '',
      );
      const isHeldBack = sandbox.hasFault('workers-held-back') || (isChangingVersion(plane) && !isSkipped);
      for (const name of isHeldBack ? [] : missing) await makeWorker(manager, deployment, name);

      const ready = machines.filter(hasHealthyNode).length;
      const isAvailable = ready >= (spec.replicas ?? 1);
      const counts = { replicas: machines.length, readyReplicas: ready, availableReplicas: ready };
      const old = (before: WithConditions): object => ({
        readyReplicas: ready,
        availableReplicas: ready,
        conditions: [oldCondition(before, 'Available', isAvailable)],
      });
      const state = isV1beta1(deployment) ? oldCondition : condition;
      await updateStatus(kube, MACHINE_DEPLOYMENTS, deployment, {
        ...counts,
        ...withOldStatus(deployment, old, { conditions: [condition(deployment, 'Available', isAvailable)] }),
      });

      const place = {
        name: metadata.name,
        namespace: metadata.namespace,
        labels: { [CLUSTER_NAME]: spec.clusterName },
        ...ownedBy(deployment),
      };
      const set =
        named(lists.sets, deployment, metadata.name) ??
        (await kube.apply<MachineDeployment>(
          manifest(await kube.discover(MACHINE_SETS), place, {
            spec: { clusterName: spec.clusterName, selector: spec.selector ?? {}, template: spec.template },
          }),
        ));
      // Before the control plane has a version at all, it is provisioning and not upgrading.
      const message = isHeldBack && plane?.status?.version ? HELD_BACK : '';
      await updateStatus(kube, MACHINE_SETS, set, {
        ...counts,
        conditions: [state(set, 'ScalingUp', !isAvailable, '', message)],
      });
    }),
  );
}

/** Versions are compared as numbers, so `v1.33.0` is `1.33`. */
function isChangingVersion(plane: ControlPlane | undefined): boolean {
  const plain = (version = ''): string => version.replace(/^v/, '').replace(/^(\d+\.\d+)\.0$/, '$1');
  return plane?.spec.version !== undefined && plain(plane.spec.version) !== plain(plane.status?.version);
}

async function makeWorker({ kube }: Manager, deployment: MachineDeployment, name: string): Promise<void> {
  const { spec } = deployment.spec.template;
  const template = await follow<Template<object>>(kube, deployment, spec.bootstrap.configRef);
  if (!template) throw new Error(`the bootstrap template of ${deployment.metadata.name} was not found`);
  const configs = {
    apiVersion: template.apiVersion ?? '',
    kind: template.kind?.replace(/Template$/, '') ?? '',
  };
  const machine = await makeMachine(kube, {
    name,
    owner: deployment,
    labels: { 'cluster.x-k8s.io/deployment-name': deployment.metadata.name },
    spec: { ...spec, bootstrap: { configRef: refFrom(deployment, configs, name) } },
  });
  const metadata = {
    name,
    namespace: deployment.metadata.namespace,
    labels: machine.metadata.labels,
    ...ownedBy(machine),
  };
  await kube.apply(manifest(configs, metadata, { spec: template.spec.template.spec }));
}
