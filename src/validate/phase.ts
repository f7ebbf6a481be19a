import type { Aws } from '../aws/client.js';
import type { Kube } from '../kube/client.js';
import type { ClusterRef } from '../kube/cluster-api.js';
import type { Step } from '../report/events.js';

export const PHASE_NAMES = ['ready', 'ccm', 'csi', 'deletion'] as const;
export type PhaseName = (typeof PHASE_NAMES)[number];

/** The cluster under test, and the ways to reach it. */
export interface Subject {
  guest: Kube;
  /** Present when a management cluster holds its Cluster object. */
  managed?: { management: Kube; ref: ClusterRef };
  /** Present when the cluster's name and region are known. */
  aws?: Aws;
  repository?: string;
  /** False skips the checks that need running pods or a route from this machine. */
  dataPath: boolean;
  probeImage: string;
  /** Those that the running phases have made, for the runner to remove. */
  probeNamespaces: string[];
}

/** Returns what it showed to be true, or throws why it could not. */
export type Phase = (subject: Subject, step: Step) => Promise<string>;

export const NO_AWS = 'needs cluster-name and a region';
export const NO_DATA_PATH = 'data-path is false';
