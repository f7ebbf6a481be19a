import { exportVariable, getState, saveState } from '@actions/core';
import { boundaryVariable } from '../../account/boundary.js';
import { connectAws } from '../../aws/client.js';
import { InputError } from '../../base/errors.js';
import { without } from '../../base/options.js';
import { variablesFor } from '../../cluster/user-commands.js';
import { tagUnnamed } from '../../cluster/unnamed/tagging.js';
import { actionOptions, jobStatusOption } from '../../lifecycle/options.js';
import type { Progress } from '../../lifecycle/progress.js';
import { describeRun, Sequence } from '../../lifecycle/sequence.js';
import { nothingMade, recording, tearDown, type Made } from '../../lifecycle/tear-down.js';
import { runAfter, type AfterSetting } from '../../lifecycle/user-steps.js';
import { hiding } from '../../report/events.js';
import {
  REGION_OUTPUT,
  REPORT_OUTPUT,
  RESULT_OUTPUT,
  type Command,
  type Outcome,
  type Session,
} from '../command.js';
import { verdictOf } from './after.js';
import { outcomeOf } from './cleanup.js';
import { clientsOf, toRunRequest } from './job.js';
import { CLUSTER_OUTPUTS, outcomeOfDryRun } from './provision.js';
import { outcomeOfRun } from './run.js';

/** What the main step leaves for the post step. */
interface State {
  claims: Made;
  progress: Progress;
  after: { command: string; setting: AfterSetting };
}

const save = <Name extends keyof State>(name: Name, value: State[Name]): void =>
  saveState(name, JSON.stringify(value));

/** The tests are the job's later steps. */
const options = {
  ...without(actionOptions, 'test', 'test-timeout', 'results'),
  'job-status': jobStatusOption,
};

export const command: Command<typeof options> = {
  options,
  outputs: { ...CLUSTER_OUTPUTS, ...REGION_OUTPUT, ...RESULT_OUTPUT, ...REPORT_OUTPUT },
  async perform(settings, session) {
    const request = await toRunRequest(settings, session.env);
    const { job, commands } = request;
    if (settings.phases.includes('deletion')) {
      throw new InputError(
        'phases has deletion, which would leave the later steps no cluster. Run actions/validate with it after them.',
      );
    }
    if (settings.dryRun) return outcomeOfDryRun(await describeRun(request, session));

    // Saved before each cluster is made, since this step may be killed at any moment.
    const made = nothingMade(job);
    const hooks = recording(made, job.leg, () => save('claims', made));
    const onProgress = (progress: Progress): void => {
      save('progress', progress);
      if (commands.after === undefined || !progress.hasBegun) return;
      const setting = { ...job, ...commands, ...progress.latest, env: undefined };
      save('after', { command: commands.after, setting });
    };
    const sequence = new Sequence(request, { ...clientsOf(settings, session.env), ...hooks, onProgress });
    await sequence.runUpToTests(session);
    // The later steps are the user's commands, but their region is the workflow's to set.
    hooks.onCommand?.();
    const variables = {
      ...(await boundaryVariable(job, session.signal)),
      ...variablesFor({ ...job, ...sequence.progress.latest, region: undefined }, 'suite'),
    };
    for (const [name, value] of Object.entries(variables)) exportVariable(name, value);
    return outcomeOfRun(sequence.result);
  },
};

function saved<Name extends keyof State>(name: Name): State[Name] | undefined {
  return getState(name) === '' ? undefined : (JSON.parse(getState(name)) as State[Name]);
}

/** Works from saved state: inside nested composites, a post step is given the wrong inputs. */
export async function performPost(jobStatus: string, session: Session): Promise<Outcome> {
  const [progress, after, made] = [saved('progress'), saved('after'), saved('claims')];
  // The job's own steps may have made volumes and load balancers.
  const warning =
    progress && (await tagUnnamed(progress.clusters, connectAws, { ...session, hide: hiding(session) }));
  if (progress && after)
    await runAfter(after.command, after.setting, verdictOf(jobStatus, progress), session);
  const swept = made && (await tearDown(made, connectAws, session));
  // If nothing was there, a `deletion` step had taken the cluster, and all that it made.
  if (warning && swept && [swept.deleted, swept.kept, swept.remaining].flat().length > 0)
    session.report({ type: 'warning', text: warning });
  return swept
    ? outcomeOf(swept)
    : { passed: true, data: { result: 'passed' }, lines: ['This step made nothing in AWS.'] };
}
