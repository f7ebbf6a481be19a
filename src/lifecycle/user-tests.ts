import type { ConnectAws } from '../aws/client.js';
import { runScript } from '../base/program.js';
import { withDeadline } from '../base/wait.js';
import type { Provisioned } from '../cluster/provisioner.js';
import { diagnoseCluster } from '../diagnosis/diagnose-cluster.js';
import type { Examined } from '../diagnosis/examined.js';
import { openCluster } from '../provisioners/index.js';
import { check, type Context, type StepResult } from '../report/events.js';

/** What the user's tests are told of the cluster. */
export function variablesFor(cluster: Partial<Provisioned>): Record<string, string> {
  return {
    ...(cluster.kubeconfig && { KUBECONFIG: cluster.kubeconfig }),
    ...(cluster.clusterName && { E2E_CLUSTER_NAME: cluster.clusterName }),
    ...(cluster.managementKubeconfig && { E2E_MANAGEMENT_KUBECONFIG: cluster.managementKubeconfig }),
  };
}

export async function runTests(
  command: string,
  cluster: Examined & { timeoutMs: number },
  connectAws: ConnectAws,
  context: Context,
): Promise<StepResult> {
  const result = await withDeadline(context.signal, cluster.timeoutMs, (signal) =>
    check({ ...context, signal }, { name: 'test', subject: cluster.clusterName }, async (running) => {
      await runScript(command, variablesFor(cluster), running);
      return 'the test command exited with code 0';
    }),
  );
  // The fault may be the cluster's, and not the tests'.
  const hasCluster = (cluster.kubeconfig ?? cluster.managementKubeconfig) !== undefined;
  if (result.status === 'failed' && hasCluster)
    await diagnoseCluster(cluster, { step: 'test', message: '' }, { connectAws, open: openCluster }, context);
  return result;
}
