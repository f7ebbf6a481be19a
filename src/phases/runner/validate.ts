import { confirmAccount } from '../../aws/account.js';
import { InputError, messageOf } from '../../base/errors.js';
import type { Options } from '../../base/options.js';
import { withDeadline } from '../../base/wait.js';
import { requireAnswer } from '../../cluster/connect.js';
import { concealSecrets, diagnoseCluster } from '../../diagnosis/diagnose-cluster.js';
import type { ClusterClients, Failure } from '../../diagnosis/examined.js';
import { failingFast } from '../../diagnosis/fail-fast.js';
import {
  check,
  skipStep,
  step,
  StepFailure,
  type Context,
  type Step,
  type StepName,
  type StepResult,
} from '../../report/events.js';
import { PHASES } from '../index.js';
import { removeProbes } from '../probes/probe.js';
import {
  checkValidateOptions,
  flagsOf,
  isIdle,
  needsOf,
  phasesToRun,
  stagesOf,
  titleOfTurn,
  unusedOptions,
  type Turn,
} from './needs.js';
import type { ValidateOptions } from './options.js';
import { NO_DATA_PATH, probeOptions, type Connected, type Phase, type Target } from './phase.js';

export interface ValidateResult {
  result: 'passed' | 'failed';
  phases: StepResult[];
}

/** The answers of the phases that need no cluster. */
type Offline = Map<Phase, () => Promise<string>>;

export async function runPhases(
  options: ValidateOptions,
  clients: ClusterClients,
  outer: Context,
): Promise<ValidateResult> {
  checkValidateOptions(options);
  const chosen = phasesToRun(options);
  const isForDeletion = chosen.every((phase) => needsOf(phase, options).deletable);
  for (const text of isForDeletion ? [] : unusedOptions(options)) outer.report({ type: 'warning', text });

  // Files of results are read before any phase runs, so that a bad one exits with code 2.
  const offline: Offline = new Map();
  for (const phase of chosen) {
    const answer = await needsOf(phase, options).offline?.();
    if (answer) offline.set(phase, () => Promise.resolve().then(answer));
  }
  const phases =
    offline.size === chosen.length
      ? await Promise.all(
          [...offline].map(([{ name }, answer]) => check(outer, named(options, name), answer)),
        )
      : await withDeadline(outer.signal, options.timeoutMs, (signal) =>
          runStages(options, offline, clients, outer, signal),
        );
  return { result: phases.some(({ status }) => status === 'failed') ? 'failed' : 'passed', phases };
}

const named = ({ clusterName }: ValidateOptions, name: string): StepName => ({ name, subject: clusterName });

async function connect(
  options: ValidateOptions,
  { open, connectAws }: ClusterClients,
  { signal, hide }: Step,
): Promise<Connected> {
  const needs = phasesToRun(options).map((phase) => needsOf(phase, options));
  const cluster = await open(options, { signal, hide, connectAws });
  const { kube: guest, region = options.region } = cluster;
  if (!guest) throw new Error(`The cluster has no kubeconfig Secret yet.`);
  if (needs.some(({ deletable }) => !deletable)) await requireAnswer(guest);

  const asksAws = options.clusterName !== undefined && needs.some(({ aws }) => aws);
  const aws = asksAws && region !== undefined ? connectAws({ region, signal }) : undefined;
  if (aws) await confirmAccount(aws, options.accountId);
  for (const phase of phasesToRun(options)) await phase.check?.({ ...options, cluster, guest, aws });
  return { cluster, guest, aws };
}

function failureOf(step: string, message: string, options: ValidateOptions): Failure {
  const phases = step === 'connect' ? options.phases : [step.replace(/ after .*/, '')];
  const tables = [
    probeOptions,
    ...PHASES.filter(({ name }) => phases.includes(name)).map(({ options }) => options),
  ];
  // A secret option with a password, such as a proxy's URL, is left out of the command that the diagnosis prints.
  const flags = tables.flatMap((table: Options = {}) =>
    Object.entries(flagsOf(table, options)).filter(
      ([name, text]) => !(table[name]?.isSecret && text.includes('@')),
    ),
  );
  return { step, message, rerun: { phases: phases.join(), ...Object.fromEntries(flags) } };
}

async function runWithNotes(phase: Phase, target: Omit<Target, 'note'>, running: Step): Promise<string> {
  // A phase may choose its nodes several times, and would report the same note or skipped check each time.
  const once =
    (said: Set<string>, say: (text: string) => void) =>
    (text: string): void => {
      if (!said.has(text)) say(text);
      said.add(text);
    };
  const notes = new Set<string>();
  const shown = await phase.run(
    { ...target, note: once(notes, running.info) },
    { ...running, skip: once(new Set(), running.skip) },
  );
  return [shown, ...notes].join('. ');
}

async function runStages(
  options: ValidateOptions,
  offline: Offline,
  clients: ClusterClients,
  outer: Context,
  signal: AbortSignal,
): Promise<StepResult[]> {
  const context = { ...outer, signal };
  const endsAt = Date.now() + options.timeoutMs;
  const connection = await step(context, named(options, 'connect'), (running) =>
    connect(options, clients, running),
  ).catch(async (error: unknown) => {
    const isBadInput = error instanceof StepFailure && error.cause instanceof InputError;
    if (!isBadInput)
      await diagnoseCluster(options, failureOf('connect', messageOf(error), options), clients, outer);
    throw error;
  });
  const examined = { ...options, region: connection.aws?.region ?? options.region };
  // If the Secrets could not be read, phases attach no files: e2e.log, for one, may quote a Secret.
  const attach = (await concealSecrets(examined, clients, context)) ? outer.recorder?.attach : undefined;
  const target = { ...options, ...connection, probeNamespaces: [], endsAt, cancel: outer.signal };
  const runTurn = (turn: Turn, stage: Context): Promise<StepResult> => {
    const { phase, after } = turn;
    const name = named(options, titleOfTurn(turn));
    if (isIdle(phase, options)) return Promise.resolve(skipStep(stage, name, NO_DATA_PATH));
    const folder = `${options.clusterName ?? 'cluster'}${after ? `/after-${after}` : ''}`;
    const own = {
      ...target,
      attach: attach && ((path: string, text: string) => attach(`${folder}/${path}`, text)),
    };
    return check(stage, name, offline.get(phase) ?? ((running) => runWithNotes(phase, own, running)));
  };

  const results: StepResult[] = [];
  const stages = stagesOf(options);
  const lastBeforeDeletion = stages.findLast(
    (turns) => !turns.some(({ phase }) => needsOf(phase, options).deletable),
  );

  for (const turns of stages) {
    // A cluster that failed is left as it is, for a person or for cleanup.
    const earlier = results.find(({ status }) => status === 'failed');
    if (earlier) {
      results.push(
        ...turns.map((turn) =>
          skipStep(context, named(options, titleOfTurn(turn)), `${earlier.name} failed`),
        ),
      );
      continue;
    }
    results.push(
      ...(await failingFast(examined, clients, context, (stage) =>
        Promise.all(turns.map((turn) => runTurn(turn, stage))),
      )),
    );

    // The diagnosis reads the probes' pods and events, so they are deleted only after it.
    const failed = results.filter(({ status }) => status === 'failed');
    const failure =
      failed[0] && failureOf(failed[0].name, failed.map(({ message }) => message).join('\n'), options);
    try {
      if (failure ?? turns === lastBeforeDeletion) await diagnoseCluster(examined, failure, clients, outer);
    } finally {
      await removeProbes(target, outer);
    }
  }
  return results;
}
