import { isTrue, NODES } from '../../src/kube/objects.js';
import {
  cached,
  control,
  deleteAll,
  each,
  setFinalizer,
  update,
  updateStatus,
  type Manager,
} from '../kubernetes/control-loop.js';
import type { Sandbox } from '../sandbox.js';
import { adopt, follow } from './cluster-controller.js';
import { kindOf, MACHINE_POOLS, type AwsMachinePool } from './kinds.js';
import { withOldStatus } from './old-status.js';

const FINALIZER = 'machinepool.cluster.x-k8s.io';

/** Cluster API's MachinePool controller, for pools that have no Machines. */
export function startPoolController(sandbox: Sandbox, manager: Manager): void {
  const { kube } = manager;
  control(manager, 'machinepool', { pools: { api: MACHINE_POOLS } }, ({ pools }) =>
    each(pools, async (pool) => {
      const { clusterName, replicas: wanted = 1, template } = pool.spec;
      const awsPool = await follow<AwsMachinePool>(kube, pool, template.spec.infrastructureRef);
      if (pool.metadata.deletionTimestamp) {
        if (awsPool) await deleteAll(kube, kindOf(awsPool), [awsPool]);
        else await setFinalizer(kube, MACHINE_POOLS, pool, FINALIZER, false);
        return;
      }
      await setFinalizer(kube, MACHINE_POOLS, pool, FINALIZER, true);
      await adopt(kube, pool, clusterName, [
        awsPool,
        await follow(kube, pool, template.spec.bootstrap.configRef),
      ]);

      const ids = awsPool?.spec.providerIDList ?? [];
      if (ids.length > 0) await update(kube, MACHINE_POOLS, pool, { spec: { providerIDList: ids } });
      const guest = sandbox.clusters.get(clusterName)?.plane.kube;
      const nodes = (guest ? await cached(guest, NODES) : []).filter(({ spec }) =>
        ids.includes(spec?.providerID ?? ''),
      );
      // It deletes the Node of an instance that has left the pool.
      for (const { name } of (pool.status as { nodeRefs?: { name: string }[] } | undefined)?.nodeRefs ?? [])
        if (nodes.length === ids.length && !nodes.some(({ metadata }) => metadata.name === name))
          await guest?.delete(NODES, { name });
      const ready = nodes.filter((node) => isTrue(node, 'Ready')).length;
      await updateStatus(kube, MACHINE_POOLS, pool, {
        phase: awsPool?.status?.ready ? (ready === wanted ? 'Running' : 'ScalingUp') : 'Provisioning',
        replicas: ids.length,
        // v1beta2 counts Machines, and with none only repeats the number of instances.
        ...withOldStatus(pool, () => ({ readyReplicas: ready }), { readyReplicas: ids.length }),
        nodeRefs:
          nodes.length === ids.length && ids.length > 0
            ? nodes.map(({ metadata: { name } }) => ({ kind: 'Node', name }))
            : undefined,
      });
    }),
  );
}
