import { afterAll, afterEach, beforeAll, beforeEach, expect, jest, test } from '@jest/globals';
import { writeFileSync } from 'node:fs';
import { readOptions, settingsOf } from '../../src/base/options.js';
import { toClusterRequest } from '../../src/entry/commands/job.js';
import { manifest, NAMESPACES, NODES, PODS, SECRETS, SERVICES } from '../../src/kube/objects.js';
import { provisionOptions } from '../../src/lifecycle/options.js';
import { planCluster } from '../../src/lifecycle/plan.js';
import { provision } from '../../src/lifecycle/provision.js';
import { named, never, useAccount } from '../support/account.js';
import { owned, shared } from '../support/fixtures.js';
import { playTool } from '../support/own-tool.js';
import { startPlayedCluster } from '../support/played-cluster.js';
import { startCli, temporaryFolder } from '../support/processes.js';

const NAME = 'e2e-7-1-standalone';
const account = useAccount();
let [played, tool, before] = [];

beforeAll(async () => (played = await startPlayedCluster()));
afterAll(() => played?.plane.stop());
beforeEach(async () => {
  await played.reset();
  before = await account.make.everything();
});
afterEach(() => tool?.close());

const cli = (...args) => account.cli(args, { XDG_STATE_HOME: temporaryFolder() });

async function run(work, ...flags) {
  tool = await playTool(work);
  const commands = { up: 'up-command', down: 'down-command', install: 'install', test: 'test' };
  const given = Object.keys(work).flatMap((name) => [`--${commands[name]}`, tool.command(name)]);
  return cli('run', '--run-id', '7', '--phases', 'ready,deletion', '--timeout', '3m', ...given, ...flags);
}

async function join(instance, { KUBECONFIG }) {
  await played.addNode('node', { providerID: `aws:///us-east-1a/${instance}` });
  writeFileSync(KUBECONFIG, played.plane.kubeconfig);
}

const upAs = (nameOf, isTagged) => async (env) => {
  const made = await account.make.standalone(
    nameOf(env.E2E_CLUSTER_NAME),
    isTagged ? JSON.parse(env.E2E_TAGS_JSON) : {},
  );
  await join(made.instance, env);
};
const downOf =
  (...names) =>
  () =>
    account.cleanup(named(...names));

test('up, install, the phases, the test and down run in turn, for a cluster with a domain in its name', async () => {
  const ran = await run({
    up: upAs((name) => `${name}.k8s.local`, true),
    install: () => {},
    test: () => {},
    down: downOf(NAME, `${NAME}.k8s.local`),
  });
  expect(ran).toExitWith(0);
  expect(ran.stdout).toMatch(
    /passed +install.*passed +ready.*passed +test.*passed +deletion.*clean: 0 deleted/s,
  );
  expect(
    tool.calls.map(({ name, env }) => [name, JSON.parse(env.E2E_TAGS_JSON)['cluster-e2e/cluster']]),
  ).toEqual([
    ['up', NAME],
    ['install', 'e2e-7-1-suite-'],
    ['test', 'e2e-7-1-suite-'],
    ['down', NAME],
  ]);
  expect(
    new Set(tool.calls.map(({ env }) => `${env.E2E_CLUSTER_NAME} ${env.AWS_REGION} ${env.KUBECONFIG}`)).size,
  ).toBe(1);
  expect(await account.make.everything()).toEqual(before);
});

test('without down-command deletion is skipped, and cleanup takes a dotted name that has no tags', async () => {
  const ran = await run({ up: upAs((name) => `${name}.k8s.local`, false) });
  expect(ran).toExitWith(0);
  expect(ran.stdout).toContain(`skipped deletion (${NAME}): there is no down-command`);
  expect(await account.make.everything()).toEqual(before);
});

test('AWS is asked after down-command, whatever that says', async () => {
  tool = await playTool({ up: upAs((name) => name, true) });
  const env = { ...account.env(), XDG_STATE_HOME: temporaryFolder() };
  const flags = [
    '--run-id',
    '7',
    '--phases',
    'deletion',
    '--up-command',
    tool.command('up'),
    '--down-command',
    'true',
  ];
  const running = startCli(['run', ...flags], { env });
  await running.until(/AWS to list nothing of \S+: .* is left/);
  running.child.kill('SIGINT');
  expect((await running.ended).stdout).toMatch(/failed +deletion/);
  expect(await account.make.everything()).toEqual(before);
});

test('a cluster that cleanup would miss fails with the reason, and down-command takes it down', async () => {
  const ran = await run({ up: upAs(() => 'dev', false), down: downOf('dev'), test: () => {} });
  expect(ran).toExitWith(1);
  expect(ran.stderr).toMatch(
    /Cleanup would not delete this cluster: node is i-\w+, whose tags name dev\..*down-command was run/,
  );
  expect(tool.calls.map(({ name }) => name)).toEqual(['up', 'down']);
  expect(await account.make.everything()).toEqual(before);
});

test('an up-command that writes no kubeconfig fails, and what it made goes', async () => {
  const ran = await run({ up: (env) => account.make.vpc(JSON.parse(env.E2E_TAGS_JSON)) });
  expect(ran).toExitWith(1);
  expect(ran.stderr).toContain('wrote no kubeconfig to $KUBECONFIG');
  expect(await account.make.everything()).toEqual(before);
});

test('a fault that cannot pass stops an up-command that would wait for ever, and is diagnosed', async () => {
  await played.addNode('node');
  const condition = { type: 'Ready', status: 'False', message: 'NetworkPluginNotReady' };
  await played.kube.patch(NODES, { name: 'node' }, { status: { conditions: [condition] } }, 'status');
  const given = {
    'run-id': '7',
    region: 'us-east-1',
    timeout: '2m',
    'up-command': `cp '${played.plane.kubeconfigPath}' "$KUBECONFIG"; sleep 600`,
  };
  const { job, cluster } = await toClusterRequest(
    settingsOf(provisionOptions, readOptions(provisionOptions, given, {})),
    {},
  );
  const errors = [];
  const context = { signal: never, report: ({ type, text }) => type === 'error' && errors.push(text) };

  // A CNI is given three minutes to come. On this clock those lie between any two looks.
  const [{ now }, start] = [Date, Date.now()];
  const clock = jest.spyOn(Date, 'now').mockImplementation(() => start + (now() - start) * 60);
  const environment = jest.replaceProperty(process, 'env', {
    ...process.env,
    XDG_STATE_HOME: temporaryFolder(),
  });
  try {
    const planned = await planCluster(cluster, job, context);
    await expect(provision(planned, job, { connectAws: account.connect }, context)).rejects.toThrow(
      'gave up',
    );
  } finally {
    clock.mockRestore();
    environment.restore();
  }
  expect(errors).toEqual([expect.stringContaining('The cluster has no CNI')]);
});

test('a network that is tagged as shared goes if up-command made it, and stays if it was there', async () => {
  const { make } = account;
  const lent = await make.vpc({});
  const lentSubnet = await make.subnet(lent, {});
  const theirs = await make.everything();
  const up = async (env) => {
    const tags = { ...JSON.parse(env.E2E_TAGS_JSON), ...shared(NAME) };
    await make.tag([lent, lentSubnet], tags);
    await make.subnet(await make.vpc(tags), tags);
    return 1;
  };
  expect((await run({ up })).all).toContain('clean: 2 deleted');
  expect(await make.everything()).toEqual(theirs);
});

test('a name that is taken is refused before up-command, and nothing of it goes', async () => {
  await account.make.vpc(owned(`${NAME}.k8s.local`));
  const theirs = await account.make.everything();
  expect(await run({ up: () => {} })).toExitWith(2);
  expect(tool.calls).toEqual([]);
  expect(await account.make.everything()).toEqual(theirs);
});

test('deletion takes nothing from another cluster that the kubeconfig opens', async () => {
  tool = await playTool({});
  const KUBECONFIG = `${temporaryFolder()}/config`;
  await account.make.standalone(NAME);
  await join((await account.make.standalone('dev', {})).instance, { KUBECONFIG });
  const web = { name: 'web', namespace: 'default' };
  await played.add(SERVICES, web, { spec: { type: 'LoadBalancer', ports: [{ port: 80 }] } });

  const flags = ['--provisioner', 'command', '--cluster-name', NAME, '--kubeconfig', KUBECONFIG];
  const ran = await cli('validate', '--phases', 'deletion', ...flags, '--down-command', tool.command('down'));
  expect(ran).toExitWith(1);
  expect(ran.stdout).toContain(`${NAME} is not deleted: node is i-`);
  expect(tool.calls).toEqual([]);
  expect((await played.kube.get(SERVICES, web)).metadata.deletionTimestamp).toBeUndefined();
});

test("a failed install names its own pod and why, hides its namespace's Secrets, and stops the run", async () => {
  const addPod = async (name, waiting) => {
    const metadata = { name, namespace: 'widgets' };
    await played.kube.create(
      manifest(PODS, metadata, { spec: { containers: [{ name: 'app', image: 'app' }] } }),
    );
    const status = {
      name: 'app',
      image: 'app',
      imageID: '',
      ready: false,
      restartCount: 0,
      state: { waiting },
    };
    await played.kube.patch(PODS, metadata, { status: { containerStatuses: [status] } }, 'status');
  };
  played.holds = () => true;
  await played.kube.create(manifest(NAMESPACES, { name: 'widgets' }));
  await played.kube.apply({
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'default', namespace: 'widgets' },
  });
  await addPod('earlier', { reason: 'ErrImagePull' });

  const install = async () => {
    await played.kube.create(
      manifest(
        SECRETS,
        { name: 'pull', namespace: 'widgets' },
        { stringData: { key: 'planted-registry-key' } },
      ),
    );
    await addPod('web', { reason: 'ImagePullBackOff', message: 'planted-registry-key was refused' });
    return 1;
  };
  const ran = await run({ up: upAs((name) => name, true), install, test: () => {} });
  expect(ran).toExitWith(1);
  expect(ran.stderr).toContain('Your install command failed. A pod that install made is not ready.');
  expect(ran.stderr).toContain('Pod widgets/web: container app, ImagePullBackOff: *** was refused');
  expect(ran.stdout).not.toMatch(/ready \(|test \(/);
  expect(await account.make.everything()).toEqual(before);
});
