import type { ConnectAws } from '../aws/client.js';
import { InputError } from '../base/errors.js';
import type { Settings } from '../base/options.js';
import type { CleanupResult } from '../cleanup/outcome.js';
import type { Changes } from '../cluster/changes.js';
import type { ProvisionClients, Provisioned, Provisioner } from '../cluster/provisioner.js';
import { jobEndOf, type ClusterRequest } from '../cluster/request.js';
import { secretsOfCommands } from '../cluster/user-commands.js';
import type { Installed } from '../diagnosis/evidence.js';
import { keepCluster } from '../diagnosis/keep.js';
import { changesOf, checkPhases, withoutChanges } from '../phases/runner/needs.js';
import type { ValidateOptions } from '../phases/runner/options.js';
import { runPhases, type ValidateResult } from '../phases/runner/validate.js';
import { chooseProvisioner, hasCanary, openCluster } from '../provisioners/index.js';
import { hiding, skipStep, type Context, type StepResult } from '../report/events.js';
import { runInstall } from './install.js';
import type { rootActionOptions } from './options.js';
import { prepareForSuite } from './own-clusters.js';
import { runTests } from './user-tests.js';

type OwnSettings = Omit<Settings<typeof rootActionOptions>, keyof ClusterRequest | 'runId' | 'name'>;

export interface RunOptions extends ClusterRequest, OwnSettings {
  /** Unless it is kept, the cluster goes when the command or the job ends. */
  isTemporary?: boolean;
  /** A shell command: the user's own tests. */
  test?: string;
  results?: string[];
  testTimeoutMs?: number;
  /** A deletion that does not run is left out of the report. */
  omitsSkipped?: boolean;
}

export interface RunResult {
  result: 'passed' | 'failed';
  runId: string;
  /** The host first. */
  clusters: Provisioned[];
  /** The phases and the user's tests, in the order in which they ran. */
  phases: StepResult[];
  cleanup?: CleanupResult;
}

const withCanary = <T extends { provisioner?: string }>(options: T): T => ({
  ...options,
  hasCanary: hasCanary(options.provisioner),
});

/** Runs the phases on any provisioner's cluster. */
export const validate = (
  options: ValidateOptions,
  connectAws: ConnectAws,
  context: Context,
): Promise<ValidateResult> => runPhases(withCanary(options), { connectAws, open: openCluster }, context);

export async function makeCluster(
  provisioner: Provisioner,
  request: ClusterRequest,
  clients: ProvisionClients,
  context: Context,
): Promise<Provisioned> {
  const cluster = await provisioner.up(request, clients, context);
  const subject = { ...request, ...cluster, provisioner: provisioner.name };
  await keepCluster(subject, undefined, { ...clients, open: openCluster }, context);
  return cluster;
}

/** Everything but the sweep: each cluster and its phases, the user's tests and the deletions. A failure stops it. */
export async function runStages(
  given: RunOptions,
  clients: ProvisionClients,
  context: Context,
): Promise<RunResult> {
  const provisioner = await chooseProvisioner(given);
  const options = { ...given, provisioner: provisioner.name };
  const clusters: Provisioned[] = [];
  const results: StepResult[] = [];
  const hasFailed = (): boolean => results.some(({ status }) => status === 'failed');
  const validateOn = async (cluster: Provisioned, phases: string[]): Promise<void> => {
    const validated = await validate({ ...options, ...cluster, phases }, clients.connectAws, context);
    results.push(...validated.phases);
  };

  let installed: Installed | undefined;
  const install = async (cluster?: Provisioned): Promise<void> => {
    if (options.install === undefined) return;
    clients.onCommand?.();
    const done = await runInstall(options.install, { ...options, ...cluster }, clients.connectAws, context);
    results.push(done.result);
    installed = done.installed;
  };

  secretsOfCommands(options).forEach(hiding(context));
  const phases = options.phases.filter((phase) => phase !== 'deletion');
  if (phases.length > 0) checkPhases(withCanary({ ...options, phases }));
  const stages = await provisioner.stages(options, context);
  const changes = changesOf(options);
  await checkChanges(provisioner, stages.at(-1), changes, context);
  const jobEndsAt = jobEndOf(options, stages.length + Number(options.test !== undefined));
  for (const stage of stages) {
    // Only the cluster under test is changed, and not its host.
    const isTested = stage === stages.at(-1);
    const request = { ...stage, jobEndsAt, ...(isTested && { changes }) };
    const cluster = await makeCluster(provisioner, request, clients, context);
    clusters.push(cluster);
    if (isTested) await install(cluster);
    if (hasFailed()) break;
    const own = isTested ? phases : withoutChanges({ ...options, phases });
    if (own.length > 0) await validateOn(cluster, own);
    if (hasFailed()) break;
  }
  if (stages.length === 0) {
    await prepareForSuite(options, clients, context);
    await install();
  }

  if (!hasFailed() && options.test !== undefined) {
    clients.onCommand?.();
    const cluster = {
      ...options,
      ...clusters.at(-1),
      installed,
      timeoutMs: options.testTimeoutMs ?? options.timeoutMs,
    };
    results.push(await runTests(options.test, cluster, clients.connectAws, context));
  }

  for (const cluster of options.phases.includes('deletion') ? clusters.toReversed() : []) {
    const whyNot =
      options.keepForMs !== undefined
        ? 'keep-for is set'
        : hasFailed()
          ? 'an earlier step failed'
          : provisioner.whyNoDeletion?.(options);
    if (whyNot === undefined) await validateOn(cluster, ['deletion']);
    else if (!options.omitsSkipped)
      results.push(skipStep(context, { name: 'deletion', subject: cluster.clusterName }, whyNot));
  }
  return { result: hasFailed() ? 'failed' : 'passed', runId: options.leg.runId, clusters, phases: results };
}

async function checkChanges(
  provisioner: Provisioner,
  cluster: ClusterRequest | undefined,
  changes: Changes,
  context: Context,
): Promise<void> {
  const asked = Object.keys(changes);
  if (asked.length === 0) return;
  if (!provisioner.checkChanges || !cluster)
    throw new InputError(`The ${provisioner.name} provisioner cannot ${asked.join(' or ')} a cluster.`);
  await provisioner.checkChanges(cluster, changes, context);
}
