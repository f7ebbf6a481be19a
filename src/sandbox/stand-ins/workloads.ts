import type { V1PodSpec } from '@kubernetes/client-node';
import { isTrue, manifest, type Api, type Manifest, type Metadata, type Pod } from '../../kube/objects.js';
import { IMAGE } from '../kubernetes/node.js';

/**
 * A workload whose pods only sleep. The real scheduler and kubelet decide whether they run, and a
 * stand-in acts only while they do.
 */
export function placeholder(
  api: Api,
  metadata: Metadata,
  pod: Partial<V1PodSpec> = {},
  more: object = {},
): Manifest {
  const labels = { app: metadata.name };
  const spec = { terminationGracePeriodSeconds: 1, containers: [{ name: 'main', image: IMAGE }], ...pod };
  return manifest(api, metadata, {
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec }, ...more },
  });
}

/** The nodes on which a placeholder's pods run. */
export const nodesRunning = (app: string, pods: Pod[]): string[] =>
  pods
    .filter(
      (pod) => pod.metadata.labels?.app === app && isTrue(pod, 'Ready') && !pod.metadata.deletionTimestamp,
    )
    .flatMap(({ spec }) => spec?.nodeName ?? []);
