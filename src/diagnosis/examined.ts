import type { ConnectAws } from '../aws/client.js';
import { refOf, type Cluster, type ClusterAddress, type OpenCluster } from '../cluster/cluster.js';
import { hiding, type Context } from '../report/events.js';
import type { Scope } from './evidence.js';

/** The cluster to look into, and what is to become of it. */
export interface Examined extends ClusterAddress {
  accountId?: string;
  repository?: string;
  timeoutMs?: number;
  keepOnFailureMs?: number;
  keepForMs?: number;
  /** Unless it is kept, the cluster goes when the command or the job ends. Its kind cluster goes in any case. */
  isTemporary?: boolean;
}

export interface Failure {
  /** The step's name. */
  step: string;
  message: string;
  /** The flags of `validate` that would show it again, if not those for `ready`. */
  rerun?: Record<string, string | undefined>;
}

export interface ClusterClients {
  connectAws: ConnectAws;
  open: OpenCluster;
}

/** Opens the cluster afresh, and gives up on it at its first silence. */
export async function openExamined(
  subject: Examined,
  { open, connectAws }: ClusterClients,
  context: Context,
): Promise<Cluster & { scope: Scope }> {
  const cluster = await open(subject, {
    signal: context.signal,
    hide: hiding(context),
    mayBeDown: true,
    connectAws,
  });
  const { controllerNamespaces, evidence: { isOfControlPlane } = {} } = cluster;
  return { ...cluster, scope: { ref: refOf(subject), controllerNamespaces, isOfControlPlane } };
}
