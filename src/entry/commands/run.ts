import { connectAws } from '../../aws/client.js';
import type { Settings } from '../../base/options.js';
import { describeCleanup } from '../../cleanup/outcome.js';
import type { BroughtUp, LifecycleOptions } from '../../lifecycle/bring-up.js';
import { rootActionOptions, runOptions } from '../../lifecycle/options.js';
import { run } from '../../lifecycle/run.js';
import { clusterApi } from '../../provisioners/cluster-api/index.js';
import type { Command, Outcome, Session } from '../command.js';
import { githubOf } from './environment.js';
import { outputsOf, printManifests, toProvisionOptions } from './provision.js';
import { describePhases } from './validate.js';

export const command: Command<typeof runOptions> = {
  options: runOptions,
  outputs: {},
  outlastsInterrupt: true,
  perform,
};

async function perform(settings: Settings<typeof runOptions>, session: Session): Promise<Outcome> {
  const options = { ...(await toLifecycleOptions(settings, session.env)), test: settings.test };
  if (settings.dryRun) return printFirstManifests(options, session);
  const data = await run(
    options,
    { connectAws, github: githubOf(settings.githubToken, session.env) },
    session,
  );
  const lines = [
    ...describePhases(data.phases),
    ...(data.cleanup ? describeCleanup(data.cleanup) : []),
    `result: ${data.result}`,
  ];
  return { passed: data.result === 'passed', data, lines };
}

/** A hosted cluster's manifests are read from its host, which a dry run does not make. */
export async function printFirstManifests(options: LifecycleOptions, session: Session): Promise<Outcome> {
  const [first = options] = await clusterApi.stages(options, session);
  return printManifests(first, session);
}

export async function toLifecycleOptions(
  settings: Settings<typeof rootActionOptions>,
  env: NodeJS.ProcessEnv,
): Promise<LifecycleOptions> {
  return { ...settings, ...(await toProvisionOptions(settings, env)), isTemporary: true };
}

export function outcomeOfUp({ passed, clusters, phases }: BroughtUp, { leg }: LifecycleOptions): Outcome {
  const [result, last] = [passed ? 'passed' : 'failed', clusters.at(-1)];
  return {
    passed,
    data: { result, runId: leg.runId, clusters, phases },
    outputs: { result, ...(last && outputsOf(last)) },
    lines: [...describePhases(phases), `result: ${result}`],
  };
}
