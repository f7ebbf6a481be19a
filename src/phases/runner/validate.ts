import type { ConnectAws } from '../../aws/client.js';
import { InputError, messageOf } from '../../base/errors.js';
import { indexBy } from '../../base/lists.js';
import { withDeadline } from '../../base/wait.js';
import {
  check,
  skipStep,
  step,
  StepFailure,
  type Context,
  type StepName,
  type StepResult,
} from '../../report/events.js';
import { readResultsFile } from '../conformance/results-file.js';
import { judge } from '../conformance/verdict.js';
import { connect } from './connect.js';
import { failingFast } from '../../diagnosis/fail-fast.js';
import { concealSecrets, diagnoseCluster } from '../../diagnosis/diagnose-cluster.js';
import {
  checkValidateOptions,
  isIdle,
  needsCluster,
  phasesToRun,
  unusedOptions,
  type ValidateOptions,
} from './options.js';
import { NO_DATA_PATH, type Phase, type PhaseName, type Subject } from './phase.js';
import { ccm } from '../ccm.js';
import { conformance } from '../conformance.js';
import { csi } from '../csi.js';
import { deletion } from '../deletion.js';
import { hollowNodes } from '../hollow-nodes.js';
import { ingress } from '../ingress.js';
import { kubelet } from '../kubelet.js';
import { network } from '../network.js';
import { ready } from '../ready.js';
import { streams } from '../streams.js';
import { removeProbes } from '../probes/probe.js';

export interface ValidateResult {
  result: 'passed' | 'failed';
  phases: StepResult[];
}

/** Phases of one stage run side by side. */
const PHASES: Record<PhaseName, { stage: number; run: Phase }> = {
  ready: { stage: 1, run: ready },
  ccm: { stage: 2, run: ccm },
  csi: { stage: 2, run: csi },
  streams: { stage: 2, run: streams },
  network: { stage: 2, run: network },
  ingress: { stage: 2, run: ingress },
  kubelet: { stage: 2, run: kubelet },
  'hollow-nodes': { stage: 3, run: hollowNodes },
  conformance: { stage: 4, run: conformance },
  deletion: { stage: 5, run: deletion },
};

export async function validate(
  options: ValidateOptions,
  connectAws: ConnectAws,
  outer: Context,
): Promise<ValidateResult> {
  checkValidateOptions(options);
  const isForDeletion = options.phases.join() === 'deletion';
  for (const text of isForDeletion ? [] : unusedOptions(options)) outer.report({ type: 'warning', text });

  // Read first, since a file that is refused is bad input.
  const { conformanceResults: path } = options;
  const earlier =
    path !== undefined && options.phases.includes('conformance') ? await readResultsFile(path) : undefined;
  const judgeEarlier = earlier && ((): Promise<string> => Promise.resolve(earlier).then(judge));

  const phases =
    judgeEarlier && !needsCluster(options)
      ? [await check(outer, named(options, 'conformance'), judgeEarlier)]
      : await withDeadline(outer.signal, options.timeoutMs, (signal) =>
          runStages(options, { conformance: judgeEarlier }, connectAws, outer, signal),
        );
  return { result: phases.some(({ status }) => status === 'failed') ? 'failed' : 'passed', phases };
}

const named = ({ clusterName }: ValidateOptions, name: string): StepName => ({ name, subject: clusterName });

async function runStages(
  options: ValidateOptions,
  replacements: Partial<Record<PhaseName, Phase>>,
  connectAws: ConnectAws,
  outer: Context,
  signal: AbortSignal,
): Promise<StepResult[]> {
  const context = { ...outer, signal };
  const endsAt = Date.now() + options.timeoutMs;
  const connection = await step(context, named(options, 'connect'), (speaker) =>
    connect(options, connectAws, speaker),
  ).catch(async (error: unknown) => {
    const isBadInput = error instanceof StepFailure && error.cause instanceof InputError;
    if (!isBadInput)
      await diagnoseCluster(options, { step: 'connect', message: messageOf(error) }, connectAws, outer);
    throw error;
  });
  const examined = { ...options, region: connection.aws?.region ?? options.region };
  // A phase's own files, such as the conformance log, quote the cluster too.
  const attach = (await concealSecrets(examined, context)) ? outer.recorder?.attach : undefined;
  const subject: Subject = {
    ...options,
    ...connection,
    probeNamespaces: [],
    endsAt,
    cancel: outer.signal,
    attach: attach && ((path, text) => attach(`${options.clusterName ?? 'cluster'}/${path}`, text)),
  };
  const runPhase = (name: PhaseName, stage: Context): Promise<StepResult> =>
    isIdle(name, options)
      ? Promise.resolve(skipStep(stage, named(options, name), NO_DATA_PATH))
      : check(stage, named(options, name), (speaker) =>
          (replacements[name] ?? PHASES[name].run)(subject, speaker),
        );

  const phases: StepResult[] = [];
  const stages = [...indexBy(phasesToRun(options), (name) => [PHASES[name].stage]).values()];
  const lastBeforeDeletion = stages.findLast((names) => !names.includes('deletion'));

  for (const names of stages) {
    // A cluster that failed is left as it is, for a person or for cleanup.
    const earlier = phases.find(({ status }) => status === 'failed');
    if (earlier) {
      phases.push(...names.map((name) => skipStep(context, named(options, name), `${earlier.name} failed`)));
      continue;
    }
    const results = await failingFast(examined, context, (stage) =>
      Promise.all(names.map((name) => runPhase(name, stage))),
    );
    phases.push(...results);

    // The probes are evidence, so they go only afterwards.
    const failed = results.filter(({ status }) => status === 'failed');
    const failure = failed[0] && {
      step: failed[0].name,
      message: failed.map(({ message }) => message).join('\n'),
    };
    try {
      if (failure ?? names === lastBeforeDeletion)
        await diagnoseCluster(examined, failure, connectAws, outer);
    } finally {
      await removeProbes(subject, outer);
    }
  }
  return phases;
}
