// The one sequence: before, provisioning with build beside it, install, the phases, the tests, after, deletion.
import { devNull } from 'node:os';
import { HOUR } from '../base/duration.js';
import { InputError } from '../base/errors.js';
import { withDeadline } from '../base/wait.js';
import { toYaml } from '../base/yaml.js';
import type { CleanupResult } from '../cleanup/outcome.js';
import type { ClusterAddress } from '../cluster/cluster.js';
import { jobEndOf, type Job } from '../cluster/job.js';
import { secretsOfCommands, variablesFor } from '../cluster/user-commands.js';
import { taggingUnnamed } from '../cluster/unnamed/tagging.js';
import type { Installed } from '../diagnosis/evidence.js';
import { loadKubeconfig } from '../kube/kubeconfig.js';
import { pinOf } from '../kube/pin.js';
import { changesOf, checkPhases, withoutChanges } from '../phases/runner/needs.js';
import { clusterNameFor, NO_PROVISIONER } from '../provisioners/index.js';
import { hiding, skipStep, type Context, type StepResult } from '../report/events.js';
import { planInEachRegion, withAttempts, type Placed } from './attempts.js';
import { checkExisting, isExisting, openExisting, type ExistingSettings } from './existing.js';
import { runInstall } from './install.js';
import { TEST_HOURS, type CommandSettings, type ValidationSettings } from './options.js';
import { checkSuite, claimSuite } from './own-clusters.js';
import { checkChanges, planClusters, type ClusterSettings, type Planned } from './plan.js';
import { addressIn, type Progress } from './progress.js';
import { provision, type ProvisionClients } from './provision.js';
import { besideBuild, runAfter, runBefore } from './user-steps.js';
import { runTests } from './user-tests.js';
import { validate, withCanary } from './validate.js';

export interface RunRequest {
  job: Job;
  cluster: ClusterSettings;
  existing: ExistingSettings;
  validation: ValidationSettings;
  commands: CommandSettings;
  /** The settings that a provisioner needs again to open its cluster, such as `down-command`. */
  opening: object;
  reportDir?: string;
  /** A deletion that does not run is left out of the report. */
  omitsSkipped?: boolean;
}

export interface RunResult {
  result: 'passed' | 'failed';
  runId: string;
  /** The host first. */
  clusters: (Pick<ClusterAddress, 'clusterName' | 'managementKubeconfig'> & { kubeconfig: string })[];
  /** The phases and the user's tests, in the order in which they ran. */
  phases: StepResult[];
  cleanup?: CleanupResult;
}

export interface RunClients extends ProvisionClients {
  /** Hears each change, for a later step of the job. */
  onProgress?: (progress: Progress) => Promise<void> | void;
}

export interface RunContext extends Context {
  /** Ends `after` and the cleanup, which `signal` does not. */
  finalSignal: AbortSignal;
}

const beforeTests = ({ phases }: ValidationSettings): string[] =>
  phases.filter((phase) => phase !== 'deletion');

const makesNone = ({ cluster, existing }: RunRequest): boolean =>
  isExisting(existing) || cluster.provisioner === NO_PROVISIONER;

/** Refuses what can be refused before `before` has run, which may write the templates and the kubeconfig. */
function checkRun({ job, cluster, existing, validation, commands }: RunRequest, context: Context): void {
  secretsOfCommands(commands).forEach(hiding(context));
  const phases = beforeTests(validation);
  if (isExisting(existing)) checkExisting(existing, cluster, job);
  else if (cluster.provisioner === NO_PROVISIONER) return checkSuite(job, validation.phases);
  if (phases.length > 0) checkPhases(withCanary({ ...validation, phases, provisioner: cluster.provisioner }));
}

/** Contacts nothing. Returns, for each region, the clusters to make there. */
const planRun = ({ job, cluster, existing, validation }: RunRequest, context: Context): Promise<Placed[]> =>
  planInEachRegion(job, context, async (inRegion, planning) => {
    const planned = isExisting(existing) ? [] : await planClusters(cluster, inRegion, planning);
    for (const tested of planned.slice(-1)) checkChanges(tested, changesOf(validation));
    return planned;
  });

export const describePlan = ({ plan }: Planned, { timeoutMs }: Job, context: Context): Promise<string> =>
  withDeadline(context.signal, timeoutMs, async (signal) => plan.describe({ ...context, signal }));

/** What a dry run prints: only the first cluster, since a hosted one's manifests are read from its host. */
export async function describeRun(request: RunRequest, context: Context): Promise<string> {
  checkRun(request, context);
  const first = (await planRun(request, context))[0]?.planned[0];
  const setting = { ...request.job, ...request.existing, isBorrowed: true };
  return first ? describePlan(first, request.job, context) : toYaml({ env: variablesFor(setting, 'suite') });
}

export function requireTest({ cluster, existing, validation, commands }: RunRequest): void {
  if (commands.test !== undefined) return;
  if (isExisting(existing) && beforeTests(validation).length === 0)
    throw new InputError(
      'A cluster that exists is not deleted, which leaves nothing to check. Give test or phases.',
    );
  if (!isExisting(existing) && cluster.provisioner === NO_PROVISIONER)
    throw new InputError('provisioner: none needs test, since no tests is not a pass.');
  if (commands.results) throw new InputError('results needs test.');
}

const nameOfTested = ({ job, cluster, existing }: RunRequest): string | undefined =>
  isExisting(existing) ? existing.clusterName : clusterNameFor(cluster, job.leg);

/** One run through the sequence. A failure stops it. */
export class Sequence {
  private results: StepResult[] = [];
  private installed: Installed | undefined;
  readonly progress: Progress;

  /** With `progress`, it goes on from where an earlier step of the job stopped. */
  constructor(
    private readonly request: RunRequest,
    private readonly clients: RunClients,
    progress?: Progress,
  ) {
    const isBorrowed = isExisting(request.existing);
    // Until the run has its cluster, `after` must not reach whichever one the machine's own kubeconfig opens.
    const kubeconfig = isBorrowed || !makesNone(request) ? devNull : undefined;
    const latest = { region: request.job.region, clusterName: nameOfTested(request), kubeconfig, isBorrowed };
    this.progress = progress ?? { hasBegun: false, latest, clusters: [] };
  }

  get result(): RunResult {
    return {
      result: this.progress.hasPassed && !this.hasFailed() ? 'passed' : 'failed',
      runId: this.request.job.leg.runId,
      clusters: this.progress.clusters.map(({ clusterName, kubeconfig, managementKubeconfig }) => ({
        ...{ clusterName, kubeconfig, managementKubeconfig },
      })),
      phases: this.results,
    };
  }

  /** Everything but the sweep. */
  async runAll(context: RunContext): Promise<void> {
    try {
      await this.runUpToTests(context);
    } finally {
      await this.after(context);
    }
    await this.validateDeletion(context);
  }

  runUpToTests(context: Context): Promise<void> {
    return taggingUnnamed(this.progress, this.clients.connectAws, context, () => this.makeAndTest(context));
  }

  private async makeAndTest(context: Context): Promise<void> {
    const { request, clients } = this;
    const { job, commands } = request;
    const { before, build, after, test, testTimeoutMs = TEST_HOURS * HOUR } = commands;
    checkRun(request, context);
    await this.note({});
    // Where nothing can write the templates, a mistake in them shows before AWS is contacted.
    const early = before === undefined ? await planRun(request, context) : undefined;
    if (makesNone(request) || (before ?? build ?? after) !== undefined) {
      await claimSuite(job, makesNone(request) ? undefined : nameOfTested(request), clients, context);
      clients.onCommand?.();
    }
    await this.note({ hasBegun: true });

    const setting = { ...job, ...commands, ...this.progress.latest, kubeconfig: undefined };
    if (before !== undefined) await runBefore(before, { ...setting, timeoutMs: TEST_HOURS * HOUR }, context);
    const places = early ?? (await planRun(request, context));
    await besideBuild(build, setting, context, async (beside, built) => {
      await (makesNone(request) ? this.borrow(beside, built) : this.make(places, beside, built));
      if (!this.hasFailed()) await built();
    });

    if (!this.hasFailed() && test !== undefined) {
      clients.onCommand?.();
      const tested = { ...this.setting(), installed: this.installed, timeoutMs: testTimeoutMs };
      this.results.push(await runTests(test, tested, clients.connectAws, context));
    }
    await this.note({ hasPassed: !this.hasFailed() });
  }

  async validateDeletion(context: Context): Promise<void> {
    const { job, validation, omitsSkipped } = this.request;
    secretsOfCommands(this.request.commands).forEach(hiding(context));
    const made = this.progress.clusters.filter(({ isBorrowed }) => !isBorrowed);
    for (const cluster of validation.phases.includes('deletion') ? made.toReversed() : []) {
      const whyNot =
        job.keepForMs !== undefined
          ? 'keep-for is set'
          : this.result.result === 'failed'
            ? 'an earlier step failed'
            : cluster.whyNoDeletion;
      if (whyNot === undefined) await this.validate(cluster, ['deletion'], context);
      else if (!omitsSkipped)
        this.results.push(skipStep(context, { name: 'deletion', subject: cluster.clusterName }, whyNot));
    }
  }

  private async after({ finalSignal, ...context }: RunContext): Promise<void> {
    const { commands, reportDir } = this.request;
    if (commands.after === undefined || !this.progress.hasBegun || finalSignal.aborted) return;
    const verdict = context.signal.aborted ? 'cancelled' : this.result.result;
    await runAfter(commands.after, { ...this.setting(), reportDir }, verdict, {
      ...context,
      signal: finalSignal,
    });
  }

  /** Uses the cluster that exists, or else none. */
  private async borrow(context: Context, built: () => Promise<void>): Promise<void> {
    const { job, cluster, existing, validation } = this.request;
    if (context.recorder) context.recorder.region = job.region;
    if (!isExisting(existing)) return this.install(context, built);
    const latest = await openExisting(existing, cluster, job, this.clients.connectAws, context);
    await this.note({ latest, clusters: [latest] });
    await this.install(context, built);
    await this.validate(latest, beforeTests(validation), context);
  }

  private make(places: Placed[], context: Context, built: () => Promise<void>): Promise<void> {
    const { cluster, validation, commands } = this.request;
    const phases = beforeTests(validation);
    const noting: ProvisionClients = {
      ...this.clients,
      onStart: (started) => this.note({ latest: addressIn(started) }),
    };
    return withAttempts(places, cluster, noting, context, async ({ job, planned }, clients, allowance) => {
      this.results = [];
      await this.note({ clusters: [] });
      const forTests = commands.test === undefined ? 0 : (commands.testTimeoutMs ?? job.timeoutMs);
      const endsAt = jobEndOf(job, planned.length) + forTests;
      for (const one of planned) {
        if (this.hasFailed()) break;
        // A host gets no `install`, and no phase that would upgrade or scale it.
        const isTested = one === planned.at(-1);
        const changes = isTested ? changesOf(validation) : {};
        const made = addressIn(await provision(one, job, clients, context, { endsAt, changes, allowance }));
        const { whyNoDeletion } = one.plan;
        const pin = pinOf(loadKubeconfig(made.kubeconfig, hiding(context)));
        await this.note({ clusters: [...this.progress.clusters, { ...made, whyNoDeletion, pin }] });
        if (isTested) await this.install(context, built);
        await this.validate(made, isTested ? phases : withoutChanges({ ...validation, phases }), context);
      }
    });
  }

  private async install(context: Context, built: () => Promise<void>): Promise<void> {
    const { install } = this.request.commands;
    if (install === undefined) return;
    await built();
    this.clients.onCommand?.();
    const { result, installed } = await runInstall(install, this.setting(), this.clients.connectAws, context);
    this.results.push(result);
    this.installed = installed;
  }

  private async validate(cluster: ClusterAddress, phases: string[], context: Context): Promise<void> {
    if (this.hasFailed() || phases.length === 0) return;
    const { job, validation, opening } = this.request;
    const options = { ...job, ...validation, ...opening, ...cluster, phases };
    this.results.push(...(await validate(options, this.clients.connectAws, context)).phases);
  }

  /** What a user's command is told. */
  private setting(): Job & CommandSettings & ClusterAddress {
    const { job, commands } = this.request;
    const { latest } = this.progress;
    return { ...job, ...commands, ...latest, region: latest.region ?? job.region };
  }

  private hasFailed(): boolean {
    return this.results.some(({ status }) => status === 'failed');
  }

  private async note(change: Partial<Progress>): Promise<void> {
    Object.assign(this.progress, change);
    await this.clients.onProgress?.(this.progress);
  }
}
