import { connectAws } from '../../aws/client.js';
import { HOUR } from '../../base/duration.js';
import { InputError } from '../../base/errors.js';
import type { Settings } from '../../base/options.js';
import { lifecycleOptions, TEST_HOURS } from '../../lifecycle/options.js';
import { exercise } from '../../lifecycle/run.js';
import { REPORT_OUTPUT, RESULT_OUTPUT, type Command, type Outcome, type Session } from '../command.js';
import { githubOf } from './environment.js';
import { outcomeOfUp, printFirstManifests, toLifecycleOptions } from './run.js';

export const command: Command<typeof lifecycleOptions> = {
  options: lifecycleOptions,
  outputs: { ...RESULT_OUTPUT, ...REPORT_OUTPUT },
  perform,
};

async function perform(settings: Settings<typeof lifecycleOptions>, session: Session): Promise<Outcome> {
  if (settings.phases.includes('deletion')) {
    throw new InputError(
      'phases run before the test, and so cannot include deletion. It runs afterwards, unless validate-deletion is false.',
    );
  }
  const options = {
    ...(await toLifecycleOptions(settings, session.env)),
    // One call may serve a matrix of both control planes.
    ...(settings.controlPlane === 'standalone' && { hostTemplate: undefined, hostAddons: undefined }),
    phases: [...settings.phases, ...(settings.validateDeletion ? ['deletion'] : [])],
    testTimeoutMs: TEST_HOURS * HOUR,
    omitsSkipped: true,
  };
  if (settings.dryRun) return printFirstManifests(options, session);
  const clients = { connectAws, github: githubOf(settings.githubToken, session.env) };
  return outcomeOfUp(await exercise(options, clients, session), options);
}
