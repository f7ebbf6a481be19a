import type { Aws } from '../../aws/client.js';
import { MINUTE } from '../../base/duration.js';
import type { Kube } from '../../kube/client.js';
import type { ClusterRef } from '../../provisioners/cluster-api/kinds.js';
import type { Recorder, Step } from '../../report/events.js';

/** In the order in which they are reported. */
export const PHASE_NAMES = [
  'ready',
  'ccm',
  'csi',
  'streams',
  'network',
  'ingress',
  'kubelet',
  'hollow-nodes',
  'conformance',
  'deletion',
] as const;
export type PhaseName = (typeof PHASE_NAMES)[number];

/** What the user has said of how the phases are to run. */
export interface PhaseSettings {
  /** False skips the checks that need running pods or a route from this machine. */
  dataPath: boolean;
  probeImage: string;
  ingressUrl?: string;
  ingressProxy?: string;
  hollowNodes?: number;
  focus?: string;
  skip?: string;
  parallel?: number;
  conformanceImage?: string;
  /** A file to judge, in place of running the tests. */
  conformanceResults?: string;
}

/** The cluster under test, and the ways to reach it. */
export interface Subject extends PhaseSettings {
  guest: Kube;
  /** Present when a management cluster holds its Cluster object. */
  managed?: { management: Kube; ref: ClusterRef };
  /** Present when the cluster's name and region are known. */
  aws?: Aws;
  repository?: string;
  /** Those that the running phases have made, for the runner to remove. */
  probeNamespaces: string[];
  /** When the phases' time is up. */
  endsAt: number;
  /** Unlike a step's signal, it aborts only when the whole command is cancelled. */
  cancel: AbortSignal;
  /** Writes a file into the cluster's folder of the report. */
  attach?: Recorder['attach'];
}

/** Returns what it showed to be true, or throws why it could not. */
export type Phase = (subject: Subject, step: Step) => Promise<string>;

export const NO_AWS = 'needs cluster-name and a region';
export const NO_DATA_PATH = 'data-path is false';
export const DEFAULT_FOCUS = '\\[Conformance\\]';
export const DEFAULT_HOLLOW_NODES = 100;
export const DEFAULT_VALIDATE_TIMEOUT = 30 * MINUTE;
