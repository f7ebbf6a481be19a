import { count, present, summarise } from '../base/lists.js';
import { pending } from '../base/wait.js';
import { clusterReady } from '../provisioners/cluster-api/readiness.js';
import { unmet } from '../kube/objects.js';
import { watchUntil } from '../kube/watch.js';
import { REAL_NODES } from './probes/nodes.js';
import type { Phase } from './runner/phase.js';

export const ready: Phase = async ({ guest, managed }, step) => {
  const machines = managed && (await clusterReady(managed.management, managed.ref, step));
  const nodes = await watchUntil(
    guest,
    'the nodes',
    { nodes: REAL_NODES },
    ({ nodes }) => {
      if (nodes.length === 0) return pending('the cluster has no nodes');
      if (nodes.length < (machines ?? 0))
        return pending(`${count(nodes.length, 'node')} for ${machines ?? 0} Machines`);
      const unready = present(
        nodes.map((node) => {
          const state = unmet(node, 'Ready');
          return state && `${node.metadata.name} is ${state}`;
        }),
      );
      return unready.length === 0 ? nodes.length : pending(summarise(unready, 3, '; '));
    },
    step,
  );
  const objects =
    machines === undefined ? '' : `, as are the Cluster, its control plane and ${count(machines, 'Machine')}`;
  return `${count(nodes, 'node')} Ready${objects}`;
};
