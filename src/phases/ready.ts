import { count, present, summarise } from '../base/lists.js';
import { pending } from '../base/wait.js';
import { unmet } from '../kube/objects.js';
import { watchUntil } from '../kube/watch.js';
import { REAL_NODES } from '../kube/workloads.js';
import type { Step } from '../report/events.js';
import type { Phase, Target } from './runner/phase.js';

export const ready: Phase = { name: 'ready', stage: 1, run };

async function run({ guest, cluster }: Target, step: Step): Promise<string> {
  const { nodes: wanted = 0, parts } = (await cluster.ready?.(step)) ?? {};
  const nodes = await watchUntil(
    guest,
    'the nodes',
    { nodes: REAL_NODES },
    ({ nodes }) => {
      if (nodes.length === 0) return pending('the cluster has no nodes');
      if (nodes.length < wanted) return pending(`${count(nodes.length, 'node')} for ${wanted} machines`);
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
  return `${count(nodes, 'node')} Ready${parts === undefined ? '' : `, as are ${parts}`}`;
}
