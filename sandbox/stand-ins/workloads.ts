import type { V1PodSpec } from '@kubernetes/client-node';
import { manifest, type Api, type Manifest, type Metadata } from '../../src/kube/objects.js';
import { IMAGE } from '../kubernetes/node.js';

/** A workload whose pods only sleep, unless `pod` gives them containers. */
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
