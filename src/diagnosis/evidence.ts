import { messageOf } from '../base/errors.js';
import { present } from '../base/lists.js';
import type { ClusterRef, ProvisionerObject } from '../cluster/cluster.js';
import type { Kube } from '../kube/client.js';
import type { Query } from '../kube/objects.js';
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

/** All that is known of a failure. */
export interface Evidence {
  /** What the failed step said. */
  failure: string;
  ref?: ClusterRef;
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
    Object.entries<Query>({ ...QUICK, ...REST }).map(async ([name, query]) => {
      if (depth === 'quick' && !(name in QUICK)) return [name, []];
      const items = await kube
        .list(query)
        .catch((error: unknown) => void unread.push(`${name}: ${messageOf(error)}`));
      return [name, (items ?? []).map((item) => ({ ...item, kind: query.api.kind }))];
    }),
  );
  return { ...(Object.fromEntries(lists) as Lists<typeof QUICK & typeof REST>), logs: [], unread };
}

const CONTROLLER_NAMESPACES =
  /^(kube-system|cap[ia]-.*system|k0smotron|kcm-system|cert-manager|cluster-e2e-.*)$/;
const MOST_LOGS = 60;

/** Whether the reports may quote from a namespace: the controllers', the probes', and the cluster's own. */
export const isQuoted = (namespace: string | undefined, ref: ClusterRef | undefined): boolean =>
  namespace === undefined ||
  namespace === (ref?.namespace ?? 'default') ||
  CONTROLLER_NAMESPACES.test(namespace);

export async function readLogs(kube: Kube, pods: core.Pod[], ref: ClusterRef | undefined): Promise<PodLog[]> {
  const isController = ({ metadata: { name, namespace = '' } }: core.Pod): boolean =>
    CONTROLLER_NAMESPACES.test(namespace) ||
    (namespace === ref?.namespace && name.startsWith(`kmc-${ref.name}-`));
  // Pods in trouble come first, since a large cluster has more logs than are worth reading.
  const chosen = pods
    .filter((pod) => isController(pod) && pod.status?.phase !== 'Pending')
    .sort((a, b) => Number(core.isTrue(a, 'Ready')) - Number(core.isTrue(b, 'Ready')))
    .flatMap((pod) => present((pod.spec?.containers ?? []).map(({ name }) => ({ pod, container: name }))));
  return Promise.all(
    chosen.slice(0, MOST_LOGS).map(({ pod, container }) =>
      readLog(kube, { pod: pod.metadata, container }, { tailLines: '1000', limitBytes: '500000' }).then(
        (text) => ({ pod, container, text }),
        (error: unknown) => ({ pod, container, error: messageOf(error) }),
      ),
    ),
  );
}
