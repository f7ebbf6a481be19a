import { messageOf } from '../../src/base/errors.js';
import type { Kube } from '../../src/kube/client.js';
import { NODES, pathOf, PODS } from '../../src/kube/objects.js';

/** Cordons a node and asks for its pods' eviction. Returns a line for each pod that is still on it. */
export async function drain(kube: Kube, node: string): Promise<string[]> {
  const found = await kube.get(NODES, { name: node });
  if (!found) return [];
  if (!found.spec?.unschedulable) await kube.patch(NODES, { name: node }, { spec: { unschedulable: true } });
  const pods = (await kube.list({ api: PODS, fields: `spec.nodeName=${node}` })).filter(
    ({ metadata }) => !metadata.ownerReferences?.some(({ kind }) => kind === 'DaemonSet'),
  );
  const leaving = 'deletionTimestamp set, but still not removed from the Node';
  return Promise.all(
    pods.map(async (pod) => {
      const { name, namespace = '', deletionTimestamp } = pod.metadata;
      const evict = (): Promise<string> =>
        kube
          .json({
            method: 'POST',
            path: `/api/v1/namespaces/${namespace}/pods/${name}/eviction`,
            body: { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name, namespace } },
          })
          .then(
            () => leaving,
            (error: unknown) => messageOf(error).replace(/.*Cannot evict/s, 'cannot evict'),
          );
      return `* Pod ${pathOf(pod)}: ${deletionTimestamp ? leaving : await evict()}`;
    }),
  );
}
