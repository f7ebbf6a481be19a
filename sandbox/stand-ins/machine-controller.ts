import { conditionOf, isTrue, NODES, type Node, type WithConditions } from '../../src/kube/objects.js';
import {
  cached,
  condition,
  control,
  deleteAll,
  each,
  oldCondition,
  setFinalizer,
  update,
  updateStatus,
  type Manager,
} from '../kubernetes/control-loop.js';
import type { Sandbox } from '../sandbox.js';
import { drain } from './drain.js';
import { AWS_MACHINES, CLUSTERS, isInitialized, MACHINES, named, type Machine } from './kinds.js';
import { withOldStatus } from './old-status.js';

const FINALIZER = 'machine.cluster.x-k8s.io';

/** Cluster API's Machine controller: it matches each Machine to its instance and its Node. */
export function startMachineController(sandbox: Sandbox, manager: Manager): void {
  const { kube } = manager;
  const queries = {
    machines: { api: MACHINES },
    awsMachines: { api: AWS_MACHINES },
    clusters: { api: CLUSTERS },
  };
  control(manager, 'machine', queries, (lists) =>
    each(lists.machines, async (machine) => {
      const awsMachine = named(lists.awsMachines, machine, machine.spec.infrastructureRef.name);
      const cluster = named(lists.clusters, machine, machine.spec.clusterName);
      const isUp = isInitialized(cluster);
      const guest = sandbox.clusters.get(machine.spec.clusterName)?.plane.kube;
      if (machine.metadata.deletionTimestamp) {
        const node = machine.status?.nodeRef?.name;
        const isDrained =
          !cluster ||
          cluster.metadata.deletionTimestamp ||
          !awsMachine ||
          awsMachine.metadata.deletionTimestamp;
        const staying = guest && node && !isDrained ? await drain(guest, node) : [];
        if (staying.length > 0) return updateStatus(kube, MACHINES, machine, whileDraining(machine, staying));
        if (await deleteAll(kube, AWS_MACHINES, [awsMachine])) return;
        if (machine.status?.nodeRef) await guest?.delete(NODES, machine.status.nodeRef);
        return setFinalizer(kube, MACHINES, machine, FINALIZER, false);
      }
      if (!machine.metadata.finalizers) return setFinalizer(kube, MACHINES, machine, FINALIZER, true);

      const providerID = awsMachine?.status?.ready ? awsMachine.spec.providerID : undefined;
      await update(kube, MACHINES, machine, { spec: { providerID } });
      const nodes = providerID !== undefined && isUp && guest ? await cached(guest, NODES) : [];
      const node = nodes.find(({ spec }) => spec?.providerID === providerID);
      const instance = awsMachine?.status?.conditions?.find(({ type }) => type === 'Ready');
      const absence = isUp
        ? `Waiting for a Node with spec.providerID ${providerID ?? ''} to exist`
        : 'Waiting for Cluster control plane to be initialized';
      await updateStatus(kube, MACHINES, machine, {
        phase: node ? 'Running' : 'Provisioning',
        nodeRef: node && { name: node.metadata.name },
        ...conditionsOf(
          machine,
          providerID === undefined
            ? instance?.message || (instance?.reason ?? 'Waiting for AWSMachine')
            : undefined,
          node ? problemOf(node) : absence,
        ),
      });
    }),
  );
}

const problemOf = (node: Node): string | undefined =>
  isTrue(node, 'Ready')
    ? undefined
    : `* Node.Ready: ${conditionOf(node, 'Ready')?.message ?? 'Condition not yet reported'}`;

function whileDraining(machine: Machine, staying: string[]): object {
  const message = ['Drain not completed yet:', ...staying].join('\n');
  const old = (before: WithConditions): object => ({
    conditions: [oldCondition(before, 'DrainingSucceeded', false, 'Draining', message)],
  });
  const conditions = [
    condition(machine, 'Ready', false, '', 'Machine deletion in progress'),
    condition(machine, 'Deleting', true, 'DrainingNode', message),
  ];
  return { phase: 'Deleting', ...withOldStatus(machine, old, { conditions }) };
}

function conditionsOf(machine: Machine, ofInstance: string | undefined, ofNode: string | undefined): object {
  // In v1beta1, Ready sums up the bootstrap data and the instance, and not the node.
  const old = (before: WithConditions): object => ({
    conditions: [
      oldCondition(before, 'Ready', !ofInstance, '', ofInstance),
      oldCondition(before, 'NodeHealthy', !ofNode, '', ofNode),
    ],
  });
  const problem = ofInstance
    ? `* InfrastructureReady: ${ofInstance}`
    : ofNode && `* NodeHealthy:${ofNode.startsWith('*') ? '\n  ' : ' '}${ofNode}`;
  const conditions = [
    ...['Ready', 'Available'].map((type) => condition(machine, type, problem === undefined, '', problem)),
    condition(machine, 'NodeHealthy', !ofNode, '', ofNode),
    ...['Paused', 'Deleting', 'Updating'].map((type) => condition(machine, type, false)),
  ];
  return withOldStatus(machine, old, { conditions });
}
