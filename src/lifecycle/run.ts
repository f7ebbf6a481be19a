import { messageOf } from '../base/errors.js';
import type { CleanupResult } from '../cleanup/outcome.js';
import type { ProvisionClients, Provisioned } from '../cluster/provisioner.js';
import { cleanupCommandFor } from '../provisioners/cluster-api/options.js';
import { skipStep, type Context, type StepResult } from '../report/events.js';
import { bringUp, validateInto, type BroughtUp, type LifecycleOptions } from './bring-up.js';
import { nothingMade, recording, tearDown } from './tear-down.js';
import { runTests } from './user-tests.js';

export interface RunOptions extends LifecycleOptions {
  /** A shell command: the user's own tests. */
  test?: string;
  testTimeoutMs?: number;
  /** A deletion that does not run is left out of the report. */
  omitsSkipped?: boolean;
}

export interface RunContext extends Context {
  /** Ends the cleanup, which `signal` does not. */
  finalSignal: AbortSignal;
}

export interface RunResult {
  result: 'passed' | 'failed';
  runId: string;
  clusters: Provisioned[];
  /** The phases and the user's tests, in the order in which they ran. */
  phases: StepResult[];
  cleanup?: CleanupResult;
}

/** The whole lifecycle. Whatever happens on the way, what it made is swept before it returns or throws. */
export async function run(
  options: RunOptions,
  clients: ProvisionClients,
  context: RunContext,
): Promise<RunResult> {
  const made = nothingMade(options);
  const [exercised] = await Promise.allSettled([
    exercise(options, { ...clients, ...recording(made) }, context),
  ]);

  if (context.signal.aborted && made.names.length > 0) {
    context.report({
      type: 'warning',
      text: `${messageOf(context.signal.reason)}; cleaning up first. Interrupt again to leave it undone.`,
    });
  }
  const [swept] = await Promise.allSettled([
    tearDown(made, clients.connectAws, { ...context, signal: context.finalSignal }),
  ]);
  if (swept.status === 'rejected' || swept.value?.result === 'incomplete') {
    context.report({
      type: 'warning',
      text: `Something may be left in AWS. To remove it: ${cleanupCommandFor(options)}`,
    });
  }
  if (swept.status === 'rejected') throw swept.reason;
  if (exercised.status === 'rejected') throw exercised.reason;

  const { clusters, phases, passed } = exercised.value;
  const result = passed && swept.value?.result === 'clean' ? 'passed' : 'failed';
  return { result, runId: options.leg.runId, clusters, phases, cleanup: swept.value };
}

/** Everything but the sweep: the clusters, their phases, the user's tests and the deletions. */
export async function exercise(
  options: RunOptions,
  clients: ProvisionClients,
  context: Context,
): Promise<BroughtUp> {
  const up = await bringUp(options, clients, context);
  if (up.passed && options.test !== undefined) {
    const cluster = {
      ...options,
      ...up.clusters.at(-1),
      timeoutMs: options.testTimeoutMs ?? options.timeoutMs,
    };
    const result = await runTests(options.test, cluster, clients.connectAws, context);
    up.phases.push(result);
    up.passed = result.status === 'passed';
  }
  if (!options.phases.includes('deletion')) return up;

  for (const cluster of up.clusters.toReversed()) {
    const whyNot =
      options.keepForMs !== undefined ? 'keep-for is set' : up.passed ? undefined : 'an earlier step failed';
    if (whyNot === undefined) await validateInto(up, cluster, ['deletion'], options, clients, context);
    else if (!options.omitsSkipped)
      up.phases.push(skipStep(context, { name: 'deletion', subject: cluster.clusterName }, whyNot));
  }
  return up;
}
