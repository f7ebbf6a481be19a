import { stringify } from 'yaml';
import type { Tags } from '../../identity/tags.js';
import type { KubernetesVersion } from '../version.js';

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

/** Kubernetes and Helm read YAML 1.1, where an unquoted `on` or `1e3` is no string. */
export const toYaml = (value: unknown): string =>
  stringify(value, { compat: 'yaml-1.1', aliasDuplicateObjects: false, lineWidth: 0 });
