import type { Tags } from '../../../identity/tags.js';
import type { KubernetesVersion } from '../../../cluster/version.js';

/** Everything that a built-in template is filled in from. */
export interface ClusterSpec {
  name: string;
  namespace: string;
  region: string;
  version: KubernetesVersion;
  controlPlaneReplicas: number;
  workers: number;
  instanceType: string;
  /** For everything that it makes in AWS. */
  tags: Tags;
}
