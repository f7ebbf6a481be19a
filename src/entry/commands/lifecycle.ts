import { HOUR } from '../../base/duration.js';
import { InputError } from '../../base/errors.js';
import { runStages } from '../../lifecycle/bring-up.js';
import { lifecycleOptions, TEST_HOURS } from '../../lifecycle/options.js';
import { REPORT_OUTPUT, RESULT_OUTPUT, type Command } from '../command.js';
import { clientsOf, CLUSTER_OUTPUTS } from './provision.js';
import { outcomeOfRun, printFirstManifests, requireTest, toRunOptions } from './run.js';

export const command: Command<typeof lifecycleOptions> = {
  options: lifecycleOptions,
  outputs: {
    'cluster-name': CLUSTER_OUTPUTS['cluster-name'],
    output: 'What `up-command`, `install` or `test` wrote to `$GITHUB_OUTPUT` under the name `output`.',
    ...RESULT_OUTPUT,
    ...REPORT_OUTPUT,
  },
  async perform(settings, session) {
    if (settings.phases.includes('deletion')) {
      throw new InputError(
        'phases run before the test, and so cannot include deletion. It runs afterwards, unless validate-deletion is false.',
      );
    }
    requireTest(settings);
    const options = {
      ...(await toRunOptions(settings, session.env)),
      // One call may serve a matrix of both control planes.
      ...(settings.controlPlane === 'standalone' && { hostTemplate: undefined, hostAddons: undefined }),
      phases: [...settings.phases, ...(settings.validateDeletion ? ['deletion'] : [])],
      testTimeoutMs: TEST_HOURS * HOUR,
      omitsSkipped: true,
    };
    if (settings.dryRun) return printFirstManifests(options, session);
    return outcomeOfRun(await runStages(options, clientsOf(options), session));
  },
};
