import { setFlagsFromString } from 'node:v8';
import { connectAws } from '../../aws/client.js';
import { SECOND } from '../../base/duration.js';
import { InputError } from '../../base/errors.js';
import { variable } from '../../base/folders.js';
import type { Settings } from '../../base/options.js';
import { withDeadline } from '../../base/wait.js';
import type { CleanupClients } from '../../cleanup/cleanup.js';
import { describeCleanup } from '../../cleanup/describe.js';
import { cleanupOptions } from '../../cleanup/options.js';
import type { CleanupResult } from '../../cleanup/outcome.js';
import { forgetProvisioned, tagProvisioned, type Ending } from '../../cluster/unnamed/provisioned.js';
import { RUN_ID } from '../../identity/names.js';
import { LOCAL_REPOSITORY } from '../../identity/tags.js';
import { asksFor, type Selector } from '../../ownership/selector.js';
import { cleanup, stopKind } from '../../lifecycle/cleanup.js';
import { findHost } from '../../provisioners/cluster-api/kinds.js';
import { hiding, StepFailure, type Reporter, type Step } from '../../report/events.js';
import { REPORT_OUTPUT, type Command, type Outcome, type Session } from '../command.js';
import { githubOf, regionsOf } from './environment.js';

type CleanupSettings = Settings<typeof cleanupOptions>;

export const command: Command<typeof cleanupOptions> = {
  options: cleanupOptions,
  runsAfterCancel: true,
  outputs: {
    deleted: 'How many resources were deleted.',
    remaining: 'How many selected resources are still there.',
    ...REPORT_OUTPUT,
  },
  perform: (settings, session) => (settings.warnOnly ? warnOnly : perform)(settings, session),
};

async function perform(settings: Settings<typeof cleanupOptions>, session: Session): Promise<Outcome> {
  // A large sweep makes much short-lived data, and on a big machine V8 would let the heap grow fourfold before collecting.
  setFlagsFromString('--heap-growing-percent=25');
  const selector = selectorOf(settings, session);
  if (settings.kindOnly) return stopKindOnly(selector, settings, session);
  const options = { ...settings, selector, ...regionsOf(settings.region, session.env) };
  const asked: string[] = [];
  const clients = {
    connectAws,
    ...(await managementOf(settings, session)),
    readRun: selector.by === 'abandoned' ? await runReaderOf(settings, session) : undefined,
    async beforeStop(isSelected: Ending['isSelected'], step: Step) {
      const regions = options.isEverywhere ? undefined : options.regions;
      asked.push(
        ...(await tagProvisioned({ isSelected, regions, exclude: settings.exclude }, connectAws, step)),
      );
    },
    confirm: settings.yes ? undefined : session.confirm,
  };
  const result = await cleanup(options, clients, session);
  if (result.result === 'clean' && result.kept.length === 0) await Promise.all(asked.map(forgetProvisioned));
  return outcomeOf(result);
}

/** For sweeping up after other runs, whose leaks must not mark this one with errors. It warns once, as it ends. */
async function warnOnly(settings: CleanupSettings, session: Session): Promise<Outcome> {
  const report: Reporter = (event) => {
    if (event.type === 'end' && event.result.status === 'failed')
      session.report({ ...event, result: { ...event.result, status: 'warned' } });
    else session.report(event.type === 'warning' ? { ...event, type: 'info' } : event);
  };
  try {
    return { ...(await perform(settings, { ...session, report })), passed: true };
  } catch (error) {
    if (!(error instanceof StepFailure) || error.cause instanceof InputError) throw error;
    return { passed: true, data: { result: 'failed', error: error.message }, lines: [] };
  }
}

export function outcomeOf(data: CleanupResult): Outcome {
  const outputs = {
    deleted: String(data.deleted.length),
    remaining: String(data.remaining.length + data.planned.length),
  };
  return { passed: data.result !== 'incomplete', data, outputs, lines: describeCleanup(data) };
}

async function stopKindOnly(
  selector: Selector,
  settings: CleanupSettings,
  session: Session,
): Promise<Outcome> {
  if (selector.by !== 'run' || settings.dryRun)
    throw new InputError('kind-only takes a run, and has no dry run.');
  const isOfRun = (name: string): boolean => asksFor(selector, name);
  const problems = await withDeadline(session.signal, settings.timeoutMs, (signal) =>
    stopKind(isOfRun, { ...session, signal }, (isSelected, step) =>
      tagProvisioned({ isSelected, exclude: settings.exclude }, connectAws, step),
    ),
  );
  const passed = problems.length === 0;
  return { passed, data: { result: passed ? 'passed' : 'failed', problems }, lines: [] };
}

function selectorOf(settings: CleanupSettings, { env, report }: Session): Selector {
  const {
    name,
    tags,
    abandoned,
    runId,
    upToAttempt,
    clusterName: names,
    clusterPrefix: prefix,
    olderThanMs,
  } = settings;
  const selectors = { 'run-id': runId, 'cluster-name': names, 'cluster-prefix': prefix, tags, abandoned };
  const given = Object.entries(selectors).flatMap(([option, value]) => (value ? option : []));
  if (given.length > 1)
    throw new InputError(`cleanup takes one selector, but was given ${given.join(' and ')}.`);
  if ((name ?? upToAttempt) !== undefined && given.some((option) => option !== 'run-id')) {
    throw new InputError(`name and up-to-attempt narrow a run, and cannot be used with ${given.join('')}.`);
  }
  if (prefix !== undefined && olderThanMs === undefined)
    throw new InputError('cluster-prefix needs older-than, so that a cluster that is in use is not taken.');
  if (olderThanMs !== undefined && prefix === undefined && !tags)
    throw new InputError('older-than narrows cluster-prefix or tags, so give one of those.');
  if (settings.includeShared && !tags) throw new InputError('include-shared goes with tags.');
  if (prefix !== undefined && olderThanMs !== undefined) return { by: 'prefix', prefix, olderThanMs };
  if (runId !== undefined) return { by: 'run', runId, name, upToAttempt };
  if (names) return { by: 'clusters', names };
  if (tags) return { by: 'tags', tags, includesShared: settings.includeShared, olderThanMs };
  if (abandoned) return { by: 'abandoned' };

  const current = variable('GITHUB_RUN_ID', env);
  if (current === undefined || !RUN_ID.test(current)) {
    throw new InputError(
      'Outside a workflow, cleanup needs a selector: run-id, cluster-name, cluster-prefix, tags or abandoned.',
    );
  }
  // An empty input looks the same as an absent one, so this is said aloud.
  const what =
    name === undefined ? 'the whole current workflow run' : `leg ${name} of the current workflow run`;
  report({ type: 'info', text: `No selector was given, so this cleans up ${what}, ${current}.` });
  return { by: 'run', runId: current, name, upToAttempt };
}

async function managementOf(
  settings: CleanupSettings,
  session: Session,
): Promise<Pick<CleanupClients, 'openManagement' | 'openHolder'>> {
  const { managementKubeconfig: given, managementContext: context, host } = settings;
  // Not refused, since a secret that is missing from a cleanup job must not keep it from AWS.
  if (given === undefined && (host ?? context) !== undefined)
    session.report({
      type: 'warning',
      text: 'host and management-context have no effect without management-kubeconfig.',
    });
  if (given === undefined) return {};
  const [{ Kube }, { inContext, loadKubeconfig, parseKubeconfig }] = await Promise.all([
    import('../../kube/client.js'),
    import('../../kube/kubeconfig.js'),
  ]);
  // Little patience: a management cluster that is down must not use up the time for AWS.
  const access = { signal: session.signal, patienceMs: Math.min(18 * SECOND, settings.timeoutMs / 50) };
  // Read by cleanup itself, so that a file that is empty or broken is a problem, and does not keep it from AWS.
  const openHolder: CleanupClients['openHolder'] = async () =>
    Kube.connect(loadKubeconfig((await inContext(given, context)) ?? given, hiding(session)), access);
  if (host === undefined) return { openManagement: openHolder };
  return {
    openHolder,
    async openManagement() {
      const { kubeconfig } = await findHost(await openHolder(), { name: host, namespace: 'default' });
      return Kube.connect(parseKubeconfig(kubeconfig, hiding(session)), access);
    },
  };
}

async function runReaderOf(
  settings: CleanupSettings,
  { env, signal, report }: Session,
): Promise<CleanupClients['readRun']> {
  const { repository = LOCAL_REPOSITORY } = settings;
  if (repository === LOCAL_REPOSITORY) {
    report({
      type: 'info',
      text: 'No repository was given, so only expired clusters made outside GitHub Actions count.',
    });
    return undefined;
  }
  const [{ connectGitHub }, { runReader }] = await Promise.all([
    import('../../github/client.js'),
    import('../../github/runs.js'),
  ]);
  return runReader(connectGitHub(githubOf(settings.githubToken, env)), repository, signal);
}
