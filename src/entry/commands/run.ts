import { connectAws } from '../../aws/client.js';
import { describeCleanup } from '../../cleanup/outcome.js';
import { stagesOf, type LifecycleOptions } from '../../lifecycle/bring-up.js';
import { run } from '../../lifecycle/run.js';
import type { Outcome, Perform, Session } from '../command.js';
import type { Values } from '../../base/options.js';
import type { rootActionOptions, runOptions } from '../options/tables.js';
import { githubOf } from './environment.js';
import { printManifests, toProvisionOptions } from './provision.js';
import { describePhases, toPhaseSettings } from './validate.js';

export const performRun: Perform<typeof runOptions> = async (values, session) => {
  const options = { ...(await toLifecycleOptions(values, session.env)), test: values.test };
  if (values['dry-run']) return printFirstManifests(options, session);
  const data = await run(
    options,
    { connectAws, github: githubOf(values['github-token'], session.env) },
    session,
  );
  const lines = [
    ...describePhases(data.phases),
    ...(data.cleanup ? describeCleanup(data.cleanup) : []),
    `result: ${data.result}`,
  ];
  return { passed: data.result === 'passed', data, lines };
};

/** A hosted cluster's manifests are read from its host, which a dry run does not make. */
export function printFirstManifests(options: LifecycleOptions, session: Session): Promise<Outcome> {
  const [first = options] = stagesOf(options, session);
  return printManifests(first, session);
}

export async function toLifecycleOptions(
  values: Values<typeof rootActionOptions>,
  env: NodeJS.ProcessEnv,
): Promise<LifecycleOptions> {
  return {
    ...(await toProvisionOptions(values, env)),
    hostTemplate: values['host-template'],
    hostAddons: values['host-addons'],
    isTemporary: true,
    phases: values.phases,
    ...toPhaseSettings(values),
  };
}
