import { messageOf } from '../base/errors.js';
import type { ProvisionClients } from '../cluster/provisioner.js';
import { cleanupCommandFor } from '../cluster/request.js';
import type { Context } from '../report/events.js';
import { runStages, type RunOptions, type RunResult } from './bring-up.js';
import { nothingMade, recording, tearDown } from './tear-down.js';

export interface RunContext extends Context {
  /** Ends the cleanup, which `signal` does not. */
  finalSignal: AbortSignal;
}

/** The whole lifecycle. Whatever happens on the way, what it made is swept before it returns or throws. */
export async function run(
  options: RunOptions,
  clients: ProvisionClients,
  context: RunContext,
): Promise<RunResult> {
  const made = nothingMade(options);
  const [ran] = await Promise.allSettled([runStages(options, { ...clients, ...recording(made) }, context)]);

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
  if (ran.status === 'rejected') throw ran.reason;
  const result = swept.value?.result === 'clean' ? ran.value.result : 'failed';
  return { ...ran.value, result, cleanup: swept.value };
}
