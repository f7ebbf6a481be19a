import { clusterName, type ControlPlane } from '../identity/names.js';
import { formatTime, LOCAL_REPOSITORY, TAG, type Tags } from '../identity/tags.js';
import type { Manifest } from '../kube/objects.js';
import type { ProvisionOptions } from './options.js';
import { hostedTemplate, type HostNetwork } from './templates/hosted.js';
import type { ClusterSpec } from './templates/spec.js';
import { standaloneTemplate } from './templates/standalone.js';

/** A standalone cluster may have to run a second set of controllers and a hosted control plane. */
const DEFAULT_INSTANCE_TYPES: Record<ControlPlane, string> = { standalone: 't3.xlarge', hosted: 't3.medium' };

/** `earlier` holds the tags of an earlier apply, whose times stand: new ones would reconfigure the machines. */
export function manifestsFor(
  options: ProvisionOptions,
  network: HostNetwork | undefined,
  earlier: Tags = {},
): Manifest[] {
  const { controlPlane, leg, keepForMs } = options;
  const name = clusterName(leg, controlPlane);
  const timeTag = (key: string, ms: number): Tags => ({ [key]: earlier[key] ?? formatTime(Date.now() + ms) });
  const spec: ClusterSpec = {
    ...options,
    name,
    instanceType: options.instanceType ?? DEFAULT_INSTANCE_TYPES[controlPlane],
    tags: {
      ...options.extraTags,
      [TAG.run]: leg.runId,
      [TAG.cluster]: name,
      [TAG.repository]: options.repository ?? LOCAL_REPOSITORY,
      ...timeTag(TAG.expires, options.ttlMs),
      ...(keepForMs !== undefined && timeTag(TAG.keep, keepForMs)),
    },
  };
  return network ? hostedTemplate(spec, network) : standaloneTemplate(spec);
}
