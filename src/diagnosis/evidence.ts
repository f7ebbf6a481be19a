import { messageOf } from '../base/errors.js';
import type { ClusterRef, ProvisionerObject } from '../cluster/cluster.js';
import type { Kube } from '../kube/client.js';
import { readLog } from '../kube/streams.js';
import type { Lists } from '../kube/watch.js';
import { HOLLOW_LABEL, REAL_NODES } from '../kube/workloads.js';
import * as core from '../kube/objects.js';

/** What is cheap enough to read every few seconds. */
const QUICK = {
  services: { api: core.SERVICES },
  claims: { api: core.CLAIMS },
  warnings: { api: core.EVENTS, fields: 'type=Warning' },
  nodes: REAL_NODES,
};

const REST = {
  pods: { api: core.PODS, labels: `!${HOLLOW_LABEL}` },
  daemonSets: { api: core.DAEMON_SETS },
  csiNodes: { api: core.CSI_NODES },
  storageClasses: { api: core.STORAGE_CLASSES },
};

export interface PodLog {
  pod: core.Pod;
  container: string;
  text?: string;
  /** Why there is no text. */
  error?: string;
}

/** What one cluster showed. A list that could not be read is empty, and named in `unread`. */
export interface ClusterState extends Lists<typeof QUICK & typeof REST> {
  logs: PodLog[];
  unread: string[];
}

/** What the user's `install` command made. */
export interface Installed {
  /** Where pods or warnings appeared while it ran. */
  namespaces: string[];
  /** The ids of the pods that were there before. */
  earlier: Set<string | undefined>;
}

export const isInstalled = ({ metadata }: core.Pod, { installed }: Scope): boolean =>
  installed !== undefined &&
  installed.namespaces.includes(metadata.namespace ?? '') &&
  !installed.earlier.has(metadata.uid);

/** What, of all that is in the clusters, concerns this one. */
export interface Scope {
  ref?: ClusterRef;
  installed?: Installed;
  controllerNamespaces?: RegExp[];
  isOfControlPlane?: (object: core.KubeObject) => boolean;
}

/** All that is known of a failure. */
export interface Evidence extends Scope {
  /** What the failed step said. */
  failure: string;
  /** What its provisioner holds of it. */
  objects: ProvisionerObject[];
  isHosted?: boolean;
  isDeleting?: boolean;
  /** Undefined when that could not be told. */
  hasKubeconfig?: boolean;
  /** Whether something outside the cluster, such as a Helm add-on, may yet install things in it. */
  hasInstaller?: boolean;
  /** For a hosted cluster this is its host. */
  management?: ClusterState;
  guest?: ClusterState;
  /** What AWS still lists of a cluster that is being deleted. */
  inAws: string[];
}

export async function readState(kube: Kube, depth: 'quick' | 'all'): Promise<ClusterState> {
  const unread: string[] = [];
  const lists = await Promise.all(
    Object.entries<core.Query>({ ...QUICK, ...REST }).map(async ([name, query]) => {
      if (depth === 'quick' && !(name in QUICK)) return [name, []];
      const items = await kube
        .list(query)
        .catch((error: unknown) => void unread.push(`${name}: ${messageOf(error)}`));
      return [name, (items ?? []).map((item) => ({ ...item, kind: query.api.kind }))];
    }),
  );
  return { ...(Object.fromEntries(lists) as Lists<typeof QUICK & typeof REST>), logs: [], unread };
}

const SYSTEM_NAMESPACES = /^(kube-system|cluster-e2e-.*)$/;
const MOST_LOGS = 60;

const hasControllers = (namespace: string, { controllerNamespaces = [] }: Scope): boolean =>
  [SYSTEM_NAMESPACES, ...controllerNamespaces].some((pattern) => pattern.test(namespace));

/** Whether the reports may quote from a namespace: the controllers', the probes', the cluster's own, and those of `install`. */
export const isQuoted = (namespace: string | undefined, scope: Scope): boolean =>
  namespace === undefined ||
  namespace === (scope.ref?.namespace ?? 'default') ||
  scope.installed?.namespaces.includes(namespace) === true ||
  hasControllers(namespace, scope);

export async function readLogs(kube: Kube, pods: core.Pod[], scope: Scope): Promise<PodLog[]> {
  const isController = (pod: core.Pod): boolean =>
    hasControllers(pod.metadata.namespace ?? '', scope) ||
    isInstalled(pod, scope) ||
    scope.isOfControlPlane?.(pod) === true;
  // Pods in trouble come first, since a large cluster has more logs than are worth reading.
  const chosen = pods
    .filter((pod) => isController(pod) && pod.status?.phase !== 'Pending')
    .sort((a, b) => Number(core.isTrue(a, 'Ready')) - Number(core.isTrue(b, 'Ready')))
    .flatMap((pod) => (pod.spec?.containers ?? []).map(({ name }) => ({ pod, container: name })));
  return Promise.all(
    chosen.slice(0, MOST_LOGS).map(({ pod, container }) =>
      readLog(kube, { pod: pod.metadata, container }, { tailLines: '1000', limitBytes: '500000' }).then(
        (text) => ({ pod, container, text }),
        (error: unknown) => ({ pod, container, error: messageOf(error) }),
      ),
    ),
  );
}
