import type { ConnectAws } from '../aws/client.js';
import { SECOND } from '../base/duration.js';
import { present, unique } from '../base/lists.js';
import { withDeadline } from '../base/wait.js';
import { runUsersCommand } from '../cluster/user-commands.js';
import { diagnoseCluster } from '../diagnosis/diagnose-cluster.js';
import type { Installed } from '../diagnosis/evidence.js';
import { openExamined, type ClusterClients } from '../diagnosis/examined.js';
import { EVENTS, PODS, type KubeObject } from '../kube/objects.js';
import { openCluster } from '../provisioners/index.js';
import { check, type Context, type StepResult } from '../report/events.js';
import type { Tested } from './user-tests.js';

const TIME_TO_LIST = 30 * SECOND;

/** Runs `install`. What appeared meanwhile is the user's, for its own diagnosis and for later ones. */
export async function runInstall(
  command: string,
  cluster: Tested,
  connectAws: ConnectAws,
  context: Context,
): Promise<{ result: StepResult; installed?: Installed }> {
  const clients = { connectAws, open: openCluster };
  const before = await podsAndWarnings(cluster, clients, context);
  const result = await withDeadline(context.signal, cluster.timeoutMs, (signal) =>
    check({ ...context, signal }, { name: 'install', subject: cluster.clusterName }, async (running) => {
      await runUsersCommand(command, cluster, 'suite', running);
      return 'the install command exited with code 0';
    }),
  );
  const after = before && (await podsAndWarnings(cluster, clients, context));
  const earlier = new Set(before?.map(({ metadata }) => metadata.uid));
  const added = after?.filter(({ metadata }) => !earlier.has(metadata.uid));
  const installed = added && {
    earlier,
    namespaces: unique(present(added.map(({ metadata }) => metadata.namespace))),
  };
  if (result.status === 'failed' && cluster.kubeconfig !== undefined)
    await diagnoseCluster({ ...cluster, installed }, { step: 'install', message: '' }, clients, context);
  return { result, installed };
}

/** A warning is all that is left of a pod that was refused, or rolled back. Undefined: they could not be read. */
function podsAndWarnings(
  cluster: Tested,
  clients: ClusterClients,
  context: Context,
): Promise<KubeObject[] | undefined> {
  return withDeadline(context.signal, TIME_TO_LIST, async (signal) => {
    const { kube } = await openExamined(cluster, clients, { ...context, signal });
    return (
      kube && [
        ...(await kube.list({ api: PODS })),
        ...(await kube.list({ api: EVENTS, fields: 'type=Warning' })),
      ]
    );
  }).catch(() => undefined);
}
