import { count } from '../../base/lists.js';
import type { Kube } from '../../kube/client.js';
import { nameOf, type Node } from '../../kube/objects.js';
import { REAL_NODES } from '../../kube/workloads.js';
import type { Step } from '../../report/events.js';

const MOST_PROBED = 10;

/** The nodes that get a probe's pod: all that can run one, or on a large cluster an even sample. */
export async function nodesToProbe(guest: Kube, { skip }: Step): Promise<Node[]> {
  const all = await guest.list(REAL_NODES);
  const nodes = all
    .filter(({ metadata }) => metadata.labels?.['kubernetes.io/os'] === 'linux')
    .filter(({ metadata }) => metadata.annotations?.['kwok.x-k8s.io/node'] !== 'fake')
    .sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
  if (nodes.length === 0) throw new Error('The cluster has no Linux node to run a probe on.');

  const size = Math.min(nodes.length, MOST_PROBED);
  const sample = Array.from(
    { length: size },
    (_, i) => nodes[Math.floor((i * nodes.length) / size)] ?? [],
  ).flat();
  if (size < all.length)
    skip(`pods on ${count(all.length - size, 'node')}: at most ${MOST_PROBED} real Linux nodes are probed`);
  return sample;
}

export const addressOf = ({ status }: Node): string | undefined =>
  status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
