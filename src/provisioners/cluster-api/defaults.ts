import { PINNED } from '../../base/versions.js';
import { parseKubernetesVersion, type KubernetesVersion } from './version.js';

export const DEFAULTS = {
  version: parseKubernetesVersion(PINNED.k0s) as KubernetesVersion,
  replicas: 1,
  workers: 1,
};
