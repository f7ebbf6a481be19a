import type { Aws } from '../../aws/client.js';
import { InputError } from '../../base/errors.js';
import type { Options, Settings } from '../../base/options.js';
import { boolean, listOf, matching } from '../../base/values.js';
import { PINNED } from '../../base/versions.js';
import type { Changes } from '../../cluster/changes.js';
import type { Cluster } from '../../cluster/cluster.js';
import type { Kube } from '../../kube/client.js';
import type { Recorder, Step } from '../../report/events.js';

export const imageName = matching(/^[\w][\w./:@-]*$/, 'an image reference');

/** Every phase may read these. */
export const probeOptions = {
  'data-path': {
    description: '`false` skips the checks that need running pods or a route from this machine.',
    value: boolean,
    default: 'true',
  },
  'probe-image': {
    description: 'The BusyBox image of the pods that check the cluster.',
    value: imageName,
    default: PINNED.probeImage,
  },
  tolerate: {
    description: 'The taint keys that probes may tolerate, by default all if every node is tainted.',
    value: listOf(
      matching(
        /^([a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?\/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/,
        "a taint's key, such as nvidia.com/gpu, with no value or effect",
      ),
    ),
  },
} satisfies Options;

/** The cluster under test, and the ways to reach it. */
export interface Target extends Settings<typeof probeOptions> {
  cluster: Cluster;
  /** The cluster's own API. */
  guest: Kube;
  /** Present when a phase needs it, and the cluster's name and region are known. */
  aws?: Aws;
  repository?: string;
  exclude?: string[];
  /** The namespaces that the running phases have made, for the runner to delete. */
  probeNamespaces: string[];
  /** Adds a sentence to the running phase's result, such as "The probes ran on Fargate". */
  note: (text: string) => void;
  /** When the phases' time is up. */
  endsAt: number;
  /** Unlike a step's signal, it aborts only when the whole command is cancelled. */
  cancel: AbortSignal;
  /** Writes a file into the cluster's folder of the report. */
  attach?: Recorder['attach'];
}

export type Connected = Pick<Target, 'cluster' | 'guest' | 'aws'>;

/** What a phase needs. The runner supplies it, or else skips or refuses the phase. */
export interface Needs {
  /** The phase needs running pods, so `data-path: false` skips it. */
  pods?: boolean;
  aws?: boolean;
  /** The phase needs a provisioner that can delete the cluster. The cluster's API need not answer. */
  deletable?: boolean;
  /** The name of an option of the phase that has to be given, such as `scale-to`. */
  option?: string;
  /** A phase that has to pass first, and so is run too. */
  phase?: string;
  /** The scaling or upgrade that the phase asks of the provisioner. A hosted cluster's host never gets it. */
  changes?: Changes;
  /** After this phase the earlier ones run again, except those that change the cluster. */
  repeatsOthers?: boolean;
  /** The phase needs no cluster, as with `conformance-results`. This reads the input, and may throw an InputError. */
  offline?: () => Promise<() => string>;
}

/** One check of a cluster. A phase keeps no state, and so can run again on the same cluster. */
export interface Phase<Given = object> {
  name: string;
  /** Stages run in turn, and the phases of one side by side. */
  stage: number;
  /** The phase's own options, whose values it gets as `Given`. */
  options?: Options;
  needs?(given: Given): Needs;
  /** Runs before any phase, and refuses what this cluster cannot do, such as an upgrade to an older version. */
  check?(target: Connected & Given): Promise<void>;
  /** Returns what it showed to be true, or throws why it could not. */
  run(target: Target & Given, step: Step): Promise<string>;
}

export const NO_AWS = 'needs cluster-name and a region';
export const NO_DATA_PATH = 'data-path is false';

export const cannotChange = (phase: string): InputError =>
  new InputError(
    `The ${phase} phase needs a provisioner that can ${phase} this cluster. A kubeconfig alone is not enough.`,
  );
