import { confirmAccount } from '../aws/account.js';
import type { ConnectAws } from '../aws/client.js';
import { SECOND } from '../base/duration.js';
import { InputError, messageOf } from '../base/errors.js';
import { indexBy } from '../base/lists.js';
import { withDeadline } from '../base/wait.js';
import { Kube } from '../kube/client.js';
import { awsClusterOf, readKubeconfigOf, requireCluster } from '../kube/cluster-api.js';
import { loadKubeconfig, parseKubeconfig } from '../kube/kubeconfig.js';
import { statusOf } from '../kube/transport.js';
import {
  check,
  skipStep,
  step,
  StepFailure,
  type Context,
  type Step,
  type StepResult,
} from '../report/events.js';
import { failingFast } from './diagnosis/fail-fast.js';
import { concealSecrets, holdInquest } from './diagnosis/inquest.js';
import { PHASE_NAMES, type Phase, type PhaseName, type Subject } from './phase.js';
import { ccm } from './phases/ccm.js';
import { csi } from './phases/csi.js';
import { deletion } from './phases/deletion.js';
import { ready } from './phases/ready.js';
import { removeProbes } from './probe.js';

export interface ValidateOptions {
  phases: PhaseName[];
  /** Absent: the one in the cluster's Secret in the management cluster. */
  kubeconfig?: string;
  clusterName?: string;
  managementKubeconfig?: string;
  namespace: string;
  region?: string;
  accountId?: string;
  repository?: string;
  dataPath: boolean;
  probeImage: string;
  keepOnFailureMs?: number;
  timeoutMs: number;
}

export interface ValidateResult {
  result: 'passed' | 'failed';
  phases: StepResult[];
}

/** Phases of one stage run side by side. */
const PHASES: Record<PhaseName, { stage: number; run: Phase }> = {
  ready: { stage: 1, run: ready },
  ccm: { stage: 2, run: ccm },
  csi: { stage: 2, run: csi },
  deletion: { stage: 3, run: deletion },
};

/** Long enough for an API server to restart, short enough to report a vanished cluster promptly. */
const TIME_TO_CONNECT = 20 * SECOND;

export async function validate(
  options: ValidateOptions,
  connectAws: ConnectAws,
  outer: Context,
): Promise<ValidateResult> {
  refuseImpossible(options);
  return withDeadline(outer.signal, options.timeoutMs, async (signal) => {
    const context = { ...outer, signal };
    const named = (name: string): { name: string; subject?: string } => ({
      name,
      subject: options.clusterName,
    });
    const subject = await step(context, named('connect'), (speaker) =>
      connect(options, connectAws, speaker),
    ).catch(async (error: unknown) => {
      const isBadInput = error instanceof StepFailure && error.cause instanceof InputError;
      if (!isBadInput)
        await holdInquest(options, { step: 'connect', message: messageOf(error) }, connectAws, outer);
      throw error;
    });

    const wanted = PHASE_NAMES.filter((name) => options.phases.includes(name));
    const phases: StepResult[] = [];
    const stages = [...indexBy(wanted, (name) => [PHASES[name].stage]).values()];
    const lastBeforeDeletion = stages.findLast((names) => !names.includes('deletion'));
    const examined = { ...options, region: subject.aws?.region ?? options.region };

    await concealSecrets(examined, context);

    for (const names of stages) {
      // A cluster that failed is left as it is, for a person or for cleanup.
      const earlier = phases.find(({ status }) => status === 'failed');
      if (earlier) {
        phases.push(...names.map((name) => skipStep(context, named(name), `${earlier.name} failed`)));
        continue;
      }
      const results = await failingFast(examined, context, (stage) =>
        Promise.all(
          names.map((name) => check(stage, named(name), (speaker) => PHASES[name].run(subject, speaker))),
        ),
      );
      phases.push(...results);

      // The probes are evidence, so they go only afterwards.
      const failed = results.filter(({ status }) => status === 'failed');
      const failure = failed[0] && {
        step: failed[0].name,
        message: failed.map(({ message }) => message).join('\n'),
      };
      try {
        if (failure ?? names === lastBeforeDeletion) await holdInquest(examined, failure, connectAws, outer);
      } finally {
        await removeProbes(subject, outer);
      }
    }
    return { result: phases.every(({ status }) => status === 'passed') ? 'passed' : 'failed', phases };
  });
}

function refuseImpossible({ phases, kubeconfig, clusterName, managementKubeconfig }: ValidateOptions): void {
  if (phases.length === 0) throw new InputError(`phases is empty. Choose from: ${PHASE_NAMES.join(', ')}.`);
  if (managementKubeconfig !== undefined && clusterName === undefined) {
    throw new InputError('management-kubeconfig needs cluster-name, to say which of its clusters is meant.');
  }
  if (managementKubeconfig === undefined && phases.includes('deletion')) {
    throw new InputError('The deletion phase needs cluster-name and management-kubeconfig.');
  }
  if (managementKubeconfig === undefined && kubeconfig === undefined) {
    throw new InputError(
      'There is no cluster to validate. Give kubeconfig, or cluster-name and management-kubeconfig.',
    );
  }
}

async function connect(
  options: ValidateOptions,
  connectAws: ConnectAws,
  { signal, hide }: Step,
): Promise<Subject> {
  const { clusterName: name, namespace, dataPath, probeImage, repository } = options;
  const open = (path: string | undefined): Kube | undefined =>
    path === undefined ? undefined : Kube.connect(loadKubeconfig(path, hide), { signal });
  const management = open(options.managementKubeconfig);
  let guest = open(options.kubeconfig);
  let { region } = options;

  const managed = management && name !== undefined ? { management, ref: { name, namespace } } : undefined;
  if (managed) {
    await answers(managed.management);
    const cluster = await requireCluster(managed.management, managed.ref);
    region = (await awsClusterOf(managed.management, cluster))?.spec?.region ?? region;
    const own = guest ? undefined : await readKubeconfigOf(managed.management, managed.ref);
    if (own !== undefined) guest = Kube.connect(parseKubeconfig(own, hide), { signal });
  }
  if (!guest) throw new Error(`The cluster has no kubeconfig Secret yet.`);
  if (options.phases.some((phase) => phase !== 'deletion')) await answers(guest);

  const needsAws = name !== undefined && options.phases.some((phase) => phase !== 'ready');
  const aws = needsAws && region !== undefined ? connectAws({ region, signal }) : undefined;
  if (aws) await confirmAccount(aws, options.accountId);
  return { guest, managed, aws, repository, dataPath, probeImage, probeNamespaces: [] };
}

async function answers(kube: Kube): Promise<void> {
  try {
    await kube.with({ patienceMs: TIME_TO_CONNECT }).text({ path: '/api' });
  } catch (error) {
    if (statusOf(error) !== 0) throw error;
    const remedy = 'If the cluster was made by an earlier job or attempt, it is gone: re-run all jobs.';
    throw new Error(`${messageOf(error)}. ${remedy}`, { cause: error });
  }
}
