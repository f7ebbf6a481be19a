import { HOUR, MINUTE, SECOND } from '../base/duration.js';
import { messageOf } from '../base/errors.js';
import { summarise, unique } from '../base/lists.js';
import type { Options, Settings } from '../base/options.js';
import { integer, text } from '../base/values.js';
import { pending, waitFor, type Pending } from '../base/wait.js';
import type { Kube } from '../kube/client.js';
import { isTransientTaint, lastingTaints, LINUX, meets } from '../kube/nodes.js';
import {
  api,
  MADE_BY_US,
  manifest,
  nameOf,
  NAMESPACES,
  PODS,
  RBAC,
  selectorOf,
  type Pod,
} from '../kube/objects.js';
import { exec, type Container, type Executed } from '../kube/streams.js';
import { REAL_NODES } from '../kube/workloads.js';
import type { Step } from '../report/events.js';
import { MOST_JUNIT_BYTES, noResults, readJunit } from './conformance/junit.js';
import { readResultsFile } from './conformance/results-file.js';
import { judge } from './conformance/verdict.js';
import { removeOrphanedFleets } from './hollow/removal.js';
import { isAlive, withHeartbeat } from './probes/heartbeat.js';
import { findNodes, type Chosen } from './probes/nodes.js';
import { hasEnded, outputOf, podsReach, probePod } from './probes/probe-pods.js';
import { pastDeadline, withProbe, type Probe } from './probes/probe.js';
import { imageName, type Phase, type Target } from './runner/phase.js';

const NAME = 'e2e';
const TIME_TO_COPY = 2 * MINUTE;
const MOST_NODES_NAMED = 20;
const MOST_LOG_BYTES = 20 * 2 ** 20;

/** Ginkgo says how many tests it will run, and prints a bullet for each that ends. */
const PROGRESS = String.raw`cd /data; sed -n 's/.*Will run \([0-9]*\) of.*/\1/p' e2e.log | head -n 1; grep -o '•' e2e.log | wc -l; grep -c '• \[[A-Z]' e2e.log`;

const DEFAULT_FOCUS = '\\[Conformance\\]';

const options = {
  focus: {
    description: `A regular expression for the tests that \`conformance\` runs. By default it is \`${DEFAULT_FOCUS}\`.`,
    value: text,
  },
  skip: { description: 'A regular expression for the tests that `conformance` leaves out.', value: text },
  parallel: {
    description: 'How many tests `conformance` runs at once.',
    value: integer(1, 100),
    default: '1',
  },
  'conformance-image': {
    description:
      "The image that `conformance` runs. By default it is `registry.k8s.io/conformance` at the server's version.",
    value: imageName,
  },
  'conformance-results': {
    description:
      'A Sonobuoy tarball, a JUnit file or a folder of them for `conformance` to judge, in place of running the tests. It needs no cluster.',
    value: text,
  },
} satisfies Options;

type Given = Target & Settings<typeof options>;

export const conformance: Phase<Settings<typeof options>> = {
  name: 'conformance',
  stage: 4,
  options,
  needs: ({ conformanceResults: path }) =>
    // `streams` has to pass first: the results are copied out with exec, after hours of tests.
    path === undefined ? { pods: true, phase: 'streams' } : { offline: () => readEarlierRun(path) },
  run,
};

async function readEarlierRun(path: string): Promise<() => string> {
  const results = await readResultsFile(path);
  return () => judge(results);
}

async function run(target: Given, step: Step): Promise<string> {
  const { guest } = target;
  const chosen = await findNodes(target, step);
  warnOfPoorOdds(target, chosen, step);
  // A killed run's hollow nodes would block the tests, which wait for every node, and its suite would disturb ours.
  await Promise.all([removeOrphanedFleets(guest, step), removeOrphanedSuites(guest, step)]);
  return withProbe(target, 'conformance', chosen.placement, step, (probe) =>
    withHeartbeat(guest, probe.namespace, () => runSuite(target, probe, chosen, step)),
  );
}

function warnOfPoorOdds(
  { focus, parallel, endsAt }: Given,
  { nodes, leftOut }: Chosen,
  { warn }: Step,
): void {
  const foreign = leftOut
    .map(({ node }) => node)
    .filter((node) => !meets(node, LINUX) && lastingTaints(node).length === 0);
  if (foreign.length > 0)
    warn(
      `The tests' own pods may fail on ${summarise(foreign.map(nameOf))}. Taint the nodes that do not run Linux.`,
    );
  if (focus !== undefined) return;
  if (endsAt - Date.now() < (2 * HOUR) / parallel)
    warn(
      'The whole suite takes about 2 hours in series, and timeout leaves less. Raise timeout or parallel.',
    );
  const untainted = nodes.filter((node) => lastingTaints(node).length === 0);
  if (untainted.length < 2)
    warn(`Some tests need two untainted nodes, and the cluster has ${untainted.length}. Raise workers.`);
}

async function removeOrphanedSuites(guest: Kube, step: Step): Promise<void> {
  const suites = (await guest.list({ api: NAMESPACES, labels: selectorOf(MADE_BY_US) })).filter(
    ({ metadata }) => metadata.name.startsWith('cluster-e2e-conformance-') && !metadata.deletionTimestamp,
  );
  for (const { metadata } of suites) {
    if (await isAlive(guest, metadata.name, step)) continue;
    await guest.delete(NAMESPACES, metadata);
    step.info(`stopped the tests of a run that has ended, in ${metadata.name}`);
  }
}

async function runSuite(target: Given, probe: Probe, chosen: Chosen, step: Step): Promise<string> {
  const files = { pod: { name: NAME, namespace: probe.namespace }, container: 'second' };
  await start(target, probe, chosen, step);
  const ended = await testsEnd(target.guest, files, step).finally(() => keepLog(target, files, step));
  const ending = `the tests ended with code ${endingOf(ended)?.exitCode ?? 'unknown'}`;

  const junit = await copy(target, files, `head -c ${MOST_JUNIT_BYTES + 1} /data/junit_01.xml`).catch(
    (error: unknown) => {
      throw new Error(
        `The JUnit file cannot be read (${messageOf(error)}), and ${ending}: ${outputOf(ended)}`,
      );
    },
  );
  await target.attach?.('conformance/junit_01.xml', junit);
  const results = noResults();
  await readJunit([Buffer.from(junit)], results);
  // Here the exit code shows whether the suite reached its end, so no log has to.
  const verdict = judge({ ...results, ginkgo1Files: [] });
  if (endingOf(ended)?.exitCode !== 0) throw new Error(`${verdict}, but ${ending}: ${outputOf(ended)}`);
  return verdict;
}

async function start(target: Given, probe: Probe, { nodes }: Chosen, step: Step): Promise<void> {
  const { namespace, owner } = probe;
  const { guest, probeImage, focus = DEFAULT_FOCUS, parallel } = target;
  const { gitVersion } = await guest.json<{ gitVersion: string }>({ path: '/version' });
  // A distribution's suffix, such as +k0s, is no part of the image's tag.
  const [version] = /^v\d+\.\d+\.\d+(-(alpha|beta|rc)\.\d+)?/.exec(gitVersion) ?? [gitVersion];
  const image = target.conformanceImage ?? `registry.k8s.io/conformance:${version}`;
  step.info(`running ${image} with the focus ${focus}`);

  await guest.apply(
    manifest(
      api(`${RBAC}/v1`, 'ClusterRoleBinding'),
      { name: namespace, ...owner },
      {
        roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' },
        subjects: [{ kind: 'ServiceAccount', name: 'default', namespace }],
      },
    ),
  );
  // Ginkgo's own time-out ends before ours, since only then does Ginkgo clean up after the test that is running.
  const secondsLeft = Math.ceil((target.endsAt - Date.now()) / SECOND);
  const ownLimit = Math.ceil(Math.max(secondsLeft - 90, secondsLeft * 0.8));
  const env = {
    E2E_FOCUS: focus,
    E2E_SKIP: target.skip ?? '',
    E2E_PROVIDER: 'skeleton',
    // The image's E2E_PARALLEL is only a switch, so `--procs` gives the number. Ginkgo runs the serial tests alone.
    E2E_EXTRA_GINKGO_ARGS: `--procs=${parallel} --timeout=${ownLimit}s`,
    E2E_EXTRA_ARGS: `--non-blocking-taints=${(await intendedTaints(guest)).join(',')}`,
    RESULTS_DIR: '/data',
  };
  // The second container outlives the tests, so that their files can be copied out.
  const second = { image: probeImage, script: 'while sleep 3600; do :; done' };
  // Some tests taint nodes, which must not evict the runner.
  const more = {
    tolerations: [{ operator: 'Exists' }],
    activeDeadlineSeconds: secondsLeft + TIME_TO_COPY / SECOND,
  };
  // Since the pod tolerates every taint, it is limited by name to the nodes that were chosen.
  const open = nodes.filter(({ spec }) => !spec?.unschedulable).slice(0, MOST_NODES_NAMED);
  const among = open.map(nameOf);
  await guest.apply(
    probePod(probe, { name: NAME, image, env, second, more, among, serviceAccount: 'default' }),
  );
  await podsReach(
    guest,
    namespace,
    [NAME],
    'the tests to start',
    step,
    (pod) =>
      hasEnded(pod) || pod.status?.containerStatuses?.every(({ state }) => state && !state.waiting) === true,
  );
}

/**
 * The keys for `--non-blocking-taints`: the suite waits while a node has any other taint. Transient taints, such as
 * `not-ready`, are left out, so that the suite does wait for those.
 */
async function intendedTaints(guest: Kube): Promise<string[]> {
  const keys = (await guest.list(REAL_NODES)).flatMap(
    ({ spec }) => spec?.taints?.map(({ key }) => key) ?? [],
  );
  return unique(['node-role.kubernetes.io/control-plane', ...keys.filter((key) => !isTransientTaint(key))]);
}

const endingOf = ({ status }: Pod): { exitCode: number } | undefined =>
  status?.containerStatuses?.find(({ name }) => name === 'probe')?.state?.terminated;

function testsEnd(guest: Kube, files: Container, step: Step): Promise<Pod> {
  const check = async (): Promise<unknown> => {
    const pod = await guest.get(PODS, files.pod);
    if (!pod) throw new Error("Something deleted the tests' pod.");
    if (endingOf(pod) ?? hasEnded(pod)) return pod;
    const { stdout = '' } = await exec(guest, files, ['sh', '-c', PROGRESS]).catch(() => ({
      stdout: undefined,
    }));
    const [total, done = '', failed] = stdout.trim().split(/\s+/);
    return pending(failed === undefined ? '' : `${done} of ${total ?? ''} done, ${failed} failed`);
  };
  return waitFor('the tests', check, step, { intervalMs: 2 * SECOND }) as Promise<Pod>;
}

/** Copies a file out of the tests' pod. It retries a broken stream, since the pod has the only copy of the results. */
function copy(target: Given, files: Container, script: string): Promise<string> {
  return pastDeadline(target, TIME_TO_COPY, async (kube, signal) => {
    const attempt = (): Promise<Executed | Pending> =>
      exec(kube, files, ['sh', '-c', script], TIME_TO_COPY).catch((error: unknown) =>
        pending(messageOf(error)),
      );
    const { stdout, stderr, exitCode } = await waitFor(
      'a copy',
      attempt,
      { signal },
      { intervalMs: 2 * SECOND },
    );
    if (exitCode !== 0) throw new Error(stderr.trim());
    return stdout;
  });
}

/** Copies e2e.log into the report, also after a time-out, when there is no JUnit file. */
async function keepLog(target: Given, files: Container, { warn }: Step): Promise<void> {
  const { attach, cancel } = target;
  if (!attach || cancel.aborted) return;
  await copy(target, files, `tail -c ${MOST_LOG_BYTES} /data/e2e.log`)
    .then((log) => attach('conformance/e2e.log', log))
    .catch((error: unknown) => warn(`e2e.log was not kept: ${messageOf(error)}`));
}
