import { exportVariable, getState, saveState } from '@actions/core';
import { connectAws } from '../../aws/client.js';
import { InputError } from '../../base/errors.js';
import { variablesFor } from '../../cluster/user-commands.js';
import { runStages } from '../../lifecycle/bring-up.js';
import { rootActionOptions } from '../../lifecycle/options.js';
import { nothingMade, recording, tearDown, type Made } from '../../lifecycle/tear-down.js';
import { REPORT_OUTPUT, RESULT_OUTPUT, type Command, type Outcome, type Session } from '../command.js';
import { outcomeOf } from './cleanup.js';
import { clientsOf, CLUSTER_OUTPUTS } from './provision.js';
import { outcomeOfRun, printFirstManifests, toRunOptions } from './run.js';

const STATE = 'claims';

export const command: Command<typeof rootActionOptions> = {
  options: rootActionOptions,
  outputs: { ...CLUSTER_OUTPUTS, ...RESULT_OUTPUT, ...REPORT_OUTPUT },
  async perform(settings, session) {
    const options = await toRunOptions(settings, session.env);
    if (options.phases.includes('deletion')) {
      throw new InputError(
        'phases has deletion, which would leave the later steps no cluster. Run actions/validate with it after them.',
      );
    }
    if (settings.dryRun) return printFirstManifests(options, session);

    // Saved before each cluster is made, since this step may be killed at any moment.
    const made = nothingMade(options);
    const hooks = recording(made, options.leg, () => saveState(STATE, JSON.stringify(made)));
    const ran = await runStages(options, { ...clientsOf(options), ...hooks }, session);
    // The later steps are the user's commands, but their region is the workflow's to set.
    hooks.onCommand?.();
    const variables = variablesFor({ ...options, ...ran.clusters.at(-1), region: undefined }, 'suite');
    for (const [name, value] of Object.entries(variables)) exportVariable(name, value);
    return outcomeOfRun(ran);
  },
};

/** Works from saved state alone: inside nested composites, a post step is given the wrong inputs. */
export async function performPost(session: Session): Promise<Outcome> {
  const saved = getState(STATE);
  const swept = saved === '' ? undefined : await tearDown(JSON.parse(saved) as Made, connectAws, session);
  return swept
    ? outcomeOf(swept)
    : { passed: true, data: { result: 'passed' }, lines: ['This step made nothing in AWS.'] };
}
