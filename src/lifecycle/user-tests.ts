import { runProgram } from '../base/program.js';
import { withDeadline } from '../base/wait.js';
import type { Provisioned } from '../provision/provision.js';
import { check, type Context, type StepResult } from '../report/events.js';

/** What the user's tests are told of the cluster. */
export function variablesFor(cluster: Partial<Provisioned>): Record<string, string> {
  return {
    ...(cluster.kubeconfig && { KUBECONFIG: cluster.kubeconfig }),
    ...(cluster.clusterName && { E2E_CLUSTER_NAME: cluster.clusterName }),
    ...(cluster.managementKubeconfig && { E2E_MANAGEMENT_KUBECONFIG: cluster.managementKubeconfig }),
  };
}

export function runTests(
  command: string,
  cluster: Partial<Provisioned>,
  timeoutMs: number,
  context: Context,
): Promise<StepResult> {
  return withDeadline(context.signal, timeoutMs, (signal) =>
    check({ ...context, signal }, { name: 'test', subject: cluster.clusterName }, async ({ info, hide }) => {
      // Other workflow commands are shown as text, but that would print the very value that this one hides.
      const onLine = (line: string): void => {
        const secret = /^\s*::add-mask::(.*)/.exec(line)?.[1];
        if (secret === undefined) info(line);
        else hide(secret.trim());
      };
      await runProgram('sh', ['-ec', command], { env: variablesFor(cluster), signal, onLine });
      return 'the test command exited with code 0';
    }),
  );
}
