import type { Settings } from '../../base/options.js';
import { describeCleanup } from '../../cleanup/outcome.js';
import type { RunOptions, RunResult } from '../../lifecycle/bring-up.js';
import { rootActionOptions, runOptions } from '../../lifecycle/options.js';
import { run } from '../../lifecycle/run.js';
import { chooseProvisioner } from '../../provisioners/index.js';
import type { Command, Outcome, Session } from '../command.js';
import { clientsOf, outputsOf, printManifests, toProvisionOptions } from './provision.js';
import { describePhases } from './validate.js';

export const command: Command<typeof runOptions> = {
  options: runOptions,
  outputs: {},
  outlastsInterrupt: true,
  async perform(settings, session) {
    const options = await toRunOptions(settings, session.env);
    if (settings.dryRun) return printFirstManifests(options, session);
    return outcomeOfRun(await run(options, clientsOf(options), session));
  },
};

/** A hosted cluster's manifests are read from its host, which a dry run does not make. */
export async function printFirstManifests(options: RunOptions, session: Session): Promise<Outcome> {
  const provisioner = await chooseProvisioner(options);
  const [first = options] = await provisioner.stages(options, session);
  return printManifests(first, session, provisioner);
}

export async function toRunOptions(
  settings: Settings<typeof rootActionOptions>,
  env: NodeJS.ProcessEnv,
): Promise<RunOptions> {
  return { ...settings, ...(await toProvisionOptions(settings, env)), isTemporary: true };
}

export function outcomeOfRun(data: RunResult): Outcome {
  const { result, clusters, phases, cleanup } = data;
  const last = clusters.at(-1);
  return {
    passed: result === 'passed',
    data,
    outputs: { result, ...(last && outputsOf(last)) },
    lines: [...describePhases(phases), ...(cleanup ? describeCleanup(cleanup) : []), `result: ${result}`],
  };
}
