import { InputError } from '../base/errors.js';
import { withDeadline } from '../base/wait.js';
import { claimUnlessTaken } from '../cluster/ownership.js';
import type { ProvisionClients } from '../cluster/provisioner.js';
import type { ClusterRequest } from '../cluster/request.js';
import { suitePrefix } from '../identity/names.js';
import { step, type Context } from '../report/events.js';
import { runOptions } from './options.js';

/** What comes before a suite that makes all its own clusters, in place of provisioning. */
export async function prepareForSuite(
  request: ClusterRequest & { phases: string[] },
  clients: ProvisionClients,
  context: Context,
): Promise<void> {
  // The default cannot be told from the same phases given by hand.
  const asked = request.phases.filter((phase) => !runOptions.phases.default.split(',').includes(phase));
  if (asked.length > 0)
    throw new InputError(`provisioner: none makes no cluster to run ${asked.join(' and ')} on.`);
  const prefix = suitePrefix(request.leg) ?? '';
  await withDeadline(context.signal, request.timeoutMs, (signal) =>
    step({ ...context, signal }, { name: 'prepare', subject: prefix }, (running) =>
      claimUnlessTaken(
        prefix,
        request,
        clients.connectAws({ region: request.region, signal }),
        clients,
        running,
      ),
    ),
  );
}
