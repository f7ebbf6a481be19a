import { messageOf } from '../base/errors.js';
import { present } from '../base/lists.js';
import type { Kube } from '../kube/client.js';
import * as capi from '../provisioners/cluster-api/kinds.js';
import * as core from '../kube/objects.js';
import type { Api, KubeObject, Query, WithConditions } from '../kube/objects.js';
import { readLog } from '../kube/streams.js';
import type { Lists } from '../kube/watch.js';
import { HOLLOW_LABEL, REAL_NODES } from '../phases/probes/nodes.js';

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

const CLUSTER_API_KINDS: Api<ClusterApiObject>[] = [
  capi.CLUSTER_DEPLOYMENTS,
  capi.CLUSTERS,
  capi.AWS_CLUSTERS,
  capi.K0S_CONTROL_PLANES,
  capi.HOSTED_CONTROL_PLANES,
  capi.KUBEADM_CONTROL_PLANES,
  capi.MACHINE_DEPLOYMENTS,
  capi.MACHINE_SETS,
  capi.MACHINE_POOLS,
  capi.AWS_MACHINE_POOLS,
  capi.MACHINES,
  capi.AWS_MACHINES,
];

export type ClusterApiObject = KubeObject & WithConditions & { spec?: object };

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
  ref?: capi.ClusterRef;
  /** The cluster's own Cluster API objects. */
  objects: ClusterApiObject[];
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

/** Undefined unless every kind could be read, since a missing object is itself a symptom. */
export async function readClusterApiObjects(
  management: Kube,
  { name, namespace }: capi.ClusterRef,
): Promise<ClusterApiObject[] | undefined> {
  const read = async (api: Api<ClusterApiObject>): Promise<ClusterApiObject[]> =>
    (await management.listIfServed({ api, namespace }))
      .filter(({ metadata }) => metadata.name === name || metadata.labels?.[capi.CLUSTER_LABEL] === name)
      .map((object) => ({ ...object, kind: api.kind }));
  return Promise.all(CLUSTER_API_KINDS.map(read)).then(
    (lists) => lists.flat(),
    () => undefined,
  );
}

const CONTROLLER_NAMESPACES =
  /^(kube-system|cap[ia]-.*system|k0smotron|kcm-system|cert-manager|cluster-e2e-.*)$/;
const MOST_LOGS = 60;

/** Whether the reports may quote from a namespace: the controllers', the probes', and the cluster's own. */
export const isQuoted = (namespace: string | undefined, ref: capi.ClusterRef | undefined): boolean =>
  namespace === undefined ||
  namespace === (ref?.namespace ?? 'default') ||
  CONTROLLER_NAMESPACES.test(namespace);

export async function readLogs(
  kube: Kube,
  pods: core.Pod[],
  ref: capi.ClusterRef | undefined,
): Promise<PodLog[]> {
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
