import { setFlagsFromString } from 'node:v8';
import { connectAws } from '../../aws/client.js';
import { InputError } from '../../base/errors.js';
import { variable } from '../../base/folders.js';
import { withDeadline } from '../../base/wait.js';
import { cleanup, type CleanupClients } from '../../cleanup/cleanup.js';
import { describeCleanup, type CleanupResult } from '../../cleanup/outcome.js';
import { selectsCluster, type Selector } from '../../inventory/selector.js';
import { stopKindStep } from '../../provisioners/cluster-api/stop/stop-kind.js';
import { clusterManagedBy, RUN_ID } from '../../identity/names.js';
import { LOCAL_REPOSITORY } from '../../identity/tags.js';
import { findHost } from '../../provisioners/cluster-api/kinds.js';
import { hiding } from '../../report/events.js';
import type { Outcome, Perform, Session } from '../command.js';
import type { Values } from '../../base/options.js';
import type { cleanupOptions } from '../options/tables.js';
import { githubOf, requireRegion } from './environment.js';

type CleanupValues = Values<typeof cleanupOptions>;

export const performCleanup: Perform<typeof cleanupOptions> = async (values, session) => {
  // A large sweep makes much short-lived data, and on a big machine V8 would let the heap grow fourfold before collecting.
  setFlagsFromString('--heap-growing-percent=25');
  const selector = selectorOf(values, session);
  if (values['kind-only']) return stopKindOnly(selector, values, session);
  const options = {
    selector,
    regions: requireRegion(values.region),
    timeoutMs: values.timeout,
    accountId: values['account-id'],
    repository: values.repository,
    dryRun: values['dry-run'],
    ignoreKeep: values['ignore-keep'],
    maxVpcs: values['max-vpcs'],
  };
  const clients = {
    connectAws,
    openManagement: await managementOf(values, session),
    readRun: selector.by === 'abandoned' ? await runReaderOf(values, session) : undefined,
    confirm: values.yes ? undefined : session.confirm,
  };
  return outcomeOf(await cleanup(options, clients, session));
};

export function outcomeOf(data: CleanupResult): Outcome {
  const outputs = {
    deleted: String(data.deleted.length),
    remaining: String(data.remaining.length + data.planned.length),
  };
  return { passed: data.result !== 'incomplete', data, outputs, lines: describeCleanup(data) };
}

async function stopKindOnly(selector: Selector, values: CleanupValues, session: Session): Promise<Outcome> {
  if (selector.by !== 'run' || values['dry-run'])
    throw new InputError('kind-only takes a run, and has no dry run.');
  const isOfRun = (name: string): boolean => selectsCluster(selector, clusterManagedBy(name));
  const problems = await withDeadline(session.signal, values.timeout, (signal) =>
    stopKindStep(isOfRun, { ...session, signal }),
  );
  const passed = problems.length === 0;
  return { passed, data: { result: passed ? 'passed' : 'failed', problems }, lines: [] };
}

function selectorOf(values: CleanupValues, { env, report }: Session): Selector {
  const {
    name,
    tags,
    abandoned,
    'run-id': runId,
    'up-to-attempt': upToAttempt,
    'cluster-name': names,
  } = values;
  const given = (['run-id', 'cluster-name', 'tags', 'abandoned'] as const).filter((option) => values[option]);
  if (given.length > 1)
    throw new InputError(`cleanup takes one selector, but was given ${given.join(' and ')}.`);
  if ((name ?? upToAttempt) !== undefined && given.some((option) => option !== 'run-id')) {
    throw new InputError(`name and up-to-attempt narrow a run, and cannot be used with ${given.join('')}.`);
  }
  if (runId !== undefined) return { by: 'run', runId, name, upToAttempt };
  if (names) return { by: 'clusters', names };
  if (tags) return { by: 'tags', tags };
  if (abandoned) return { by: 'abandoned' };

  const current = variable('GITHUB_RUN_ID', env);
  if (current === undefined || !RUN_ID.test(current)) {
    throw new InputError(
      'Outside a workflow, cleanup needs a selector: run-id, cluster-name, tags or abandoned.',
    );
  }
  // An empty input looks the same as an absent one, so this is said aloud.
  const what =
    name === undefined ? 'the whole current workflow run' : `leg ${name} of the current workflow run`;
  report({ type: 'info', text: `No selector was given, so this cleans up ${what}, ${current}.` });
  return { by: 'run', runId: current, name, upToAttempt };
}

async function managementOf(
  values: CleanupValues,
  session: Session,
): Promise<CleanupClients['openManagement']> {
  const { 'management-kubeconfig': given, 'management-context': context, host } = values;
  // Not refused, since a secret that is missing from a cleanup job must not keep it from AWS.
  if (given === undefined && (host ?? context) !== undefined)
    session.report({
      type: 'warning',
      text: 'host and management-context have no effect without management-kubeconfig.',
    });
  if (given === undefined) return undefined;
  const [{ Kube }, { inContext, loadKubeconfig, parseKubeconfig }] = await Promise.all([
    import('../../kube/client.js'),
    import('../../kube/kubeconfig.js'),
  ]);
  // Little patience: a management cluster that is down must not use up the time for AWS.
  const settings = { signal: session.signal, patienceMs: values.timeout / 50 };
  // Read by cleanup itself, so that a file that is empty or broken is a problem, and does not keep it from AWS.
  return async () => {
    const paths = (await inContext(given, context)) ?? given;
    const holder = Kube.connect(loadKubeconfig(paths, hiding(session)), settings);
    if (host === undefined) return holder;
    const { kubeconfig } = await findHost(holder, { name: host, namespace: 'default' });
    return Kube.connect(parseKubeconfig(kubeconfig, hiding(session)), settings);
  };
}

async function runReaderOf(
  values: CleanupValues,
  { env, signal, report }: Session,
): Promise<CleanupClients['readRun']> {
  const { repository = LOCAL_REPOSITORY } = values;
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
  return runReader(connectGitHub(githubOf(values['github-token'], env)), repository, signal);
}
