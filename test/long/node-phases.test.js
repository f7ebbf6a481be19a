// The phases that need no running pod, against a real control plane whose nodes the tests write.
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:https';
import { join } from 'node:path';
import {
  api,
  LEASES,
  leaseTime,
  manifest,
  nameOf,
  NODE_LEASES,
  NODES,
  PODS,
} from '../../src/kube/objects.js';
import { listen } from '../../sandbox/daemon.js';
import { startBarePlane } from '../support/bare-plane.js';
import { eventually, startCli, temporaryFolder } from '../support/processes.js';
import { timedOut } from '../support/time-outs.js';

const REQUESTS = api('certificates.k8s.io/v1', 'CertificateSigningRequest');
let plane;
let kube;

beforeAll(async () => ({ plane, kube } = await startBarePlane()));
afterAll(() => plane?.stop());
afterEach(async () => {
  for (const kind of [NODES, REQUESTS])
    for (const { metadata } of await kube.list({ api: kind })) await kube.delete(kind, metadata);
});

const validate = (flags, kubeconfig = plane.kubeconfigPath) =>
  startCli(['validate', '--kubeconfig', kubeconfig, '--data-path', 'false', ...flags.split(' ')]);
const nodeNames = async () => (await kube.list({ api: NODES })).map(nameOf);

async function addNode(name, { labels, renewTime = leaseTime(), pressure, ...status } = {}) {
  const resources = { cpu: '2', memory: '4Gi', pods: '110', 'ephemeral-storage': '20Gi' };
  const conditions = ['Ready', 'MemoryPressure', 'DiskPressure', 'PIDPressure'].map((type) => ({
    type,
    status: type === 'Ready' || type === pressure ? 'True' : 'False',
  }));
  const sound = {
    capacity: resources,
    allocatable: { ...resources, cpu: '1900m' },
    nodeInfo: { kubeletVersion: 'v1.31.9' },
    conditions,
  };
  await kube.create(manifest(NODES, { name, labels }, { status: { ...sound, ...status } }));
  await kube.apply(
    manifest(
      LEASES,
      { name, namespace: NODE_LEASES.namespace },
      { spec: { renewTime, leaseDurationSeconds: 40 } },
    ),
  );
}

test('kubelet names each fault that is planted, and no sound node', async () => {
  await addNode('sound');
  const passed = await validate('--phases kubelet,network --hollow-nodes 5').ended;
  expect(passed).toExitWith(0);
  expect(passed.stdout).toMatch(
    /^skipped network: data-path is false\npassed +kubelet: 1 kubelet sound\n +skipped the serving certificate of sound/,
  );
  expect(passed.stderr).toContain('hollow-nodes has no effect');

  await addNode('stale', { renewTime: '2020-01-01T00:00:00.000000Z' });
  await addNode('full', { pressure: 'DiskPressure' });
  await addNode('greedy', {
    allocatable: { cpu: '2', memory: '4Gi', pods: '110', 'ephemeral-storage': '22G' },
  });
  await addNode('old', { nodeInfo: { kubeletVersion: 'v1.30.0' } });
  await addNode('new', { nodeInfo: { kubeletVersion: 'v1.35.0+k0s' } });
  const making =
    'req -new -newkey rsa:2048 -nodes -keyout /dev/null -subj /O=system:nodes/CN=system:node:sound';
  const spec = {
    signerName: 'kubernetes.io/kubelet-serving',
    usages: ['digital signature', 'server auth'],
    request: execFileSync('openssl', making.split(' '), { stdio: 'pipe' }).toString('base64'),
  };
  await kube.create(manifest(REQUESTS, { name: 'csr-1' }, { spec }));

  const failed = await timedOut(
    (limit, env) =>
      startCli(
        [
          'validate',
          '--kubeconfig',
          plane.kubeconfigPath,
          '--data-path',
          'false',
          '--phases',
          'kubelet',
          ...limit,
        ],
        { env },
      ),
    /waiting for sound kubelets: .* csr-1/,
  );
  expect(failed).toExitWith(1);
  expect(
    /^failed +kubelet: timed out after \w+ waiting for sound kubelets: (.*)/
      .exec(failed.stdout)[1]
      .split('; '),
  ).toEqual([
    'full has DiskPressure',
    'greedy has 22G of ephemeral-storage allocatable, but a capacity of 20Gi',
    expect.stringMatching(/^new runs kubelet "v1.35.0\+k0s", but the API server v1.34/),
    expect.stringMatching(/^old runs kubelet "v1.30.0"/),
    'stale has not renewed its lease since 2020-01-01T00:00:00.000000Z',
    'the certificate request csr-1 of admin is pending',
  ]);
});

/** A kubeconfig for a relay to the API server, at which `answer` may give a status and body of its own. */
async function relayed(answer) {
  const file = (name) => readFileSync(join(plane.folder, name));
  const admin = { ca: file('ca.crt'), cert: file('admin.crt'), key: file('admin.key') };
  const relay = createServer({ cert: file('api.crt'), key: file('api.key') }, async (incoming, response) => {
    const [status, body] = (await answer(incoming)) ?? [];
    if (status) return response.writeHead(status).end(body);
    const { method, headers, url } = incoming;
    const onward = request(kube.server + url, { ...admin, method, headers }, (answered) =>
      answered.pipe(response.writeHead(answered.statusCode, answered.headers)),
    );
    incoming.pipe(onward.on('error', () => response.destroy()));
  });
  plane.signal.addEventListener('abort', () => relay.close().closeAllConnections());
  const path = join(temporaryFolder(), 'kubeconfig');
  writeFileSync(
    path,
    plane.kubeconfig.replace(kube.server, `https://127.0.0.1:${await listen(relay, '127.0.0.1')}`),
  );
  return path;
}

test('kubelet fails on a certificate that its metrics show to be near its end, or that the API server finds expired', async () => {
  await addNode('rotating');
  await addNode('expired');
  const refusal = JSON.stringify({
    message: 'error trying to reach service: x509: certificate has expired or is not yet valid',
  });
  const metrics = ({ url }) =>
    url.endsWith('/expired/proxy/metrics')
      ? [503, refusal]
      : url.endsWith('/proxy/metrics')
        ? [200, 'kubelet_certificate_manager_server_ttl_seconds 6e+02\n']
        : undefined;
  const ran = await validate('--phases kubelet', await relayed(metrics)).ended;
  expect(ran.stdout).toMatch(
    /^failed +kubelet: the serving certificate of expired has expired; .* of rotating expires in 10m$/m,
  );
});

test('hollow-nodes fails when the API turns unhealthy under load, and still removes its nodes', async () => {
  const unhealthy = async ({ url }) =>
    url === '/readyz' && (await nodeNames()).length > 10 ? [500, 'etcd failed'] : undefined;
  const ran = await validate('--phases hollow-nodes --hollow-nodes 50', await relayed(unhealthy)).ended;
  expect(ran).toExitWith(1);
  expect(ran.stdout).toMatch(
    /^failed +hollow-nodes: the API turned unhealthy with \d+ hollow nodes \(GET \/readyz: HTTP 500\).*under load: p50/,
  );
  expect(await nodeNames()).toEqual([]);
});

test("the next run removes a killed run's hollow nodes and no others, and no workload lands on one", async () => {
  const pod = { name: 'tolerant', namespace: 'default' };
  await kube.create(
    manifest(PODS, pod, {
      spec: { tolerations: [{ operator: 'Exists' }], containers: [{ name: 'a', image: 'a' }] },
    }),
  );
  const killed = validate('--phases hollow-nodes --hollow-nodes 7');
  await eventually(async () => (await nodeNames()).length === 7);
  killed.child.kill('SIGKILL');
  const [orphan] = await nodeNames();
  const fleet = orphan.replace(/-\d+$/, '');
  const full = { allocatable: { pods: '0' } };
  await addNode('labelled-by-mistake', { ...full, labels: { 'cluster-e2e/hollow': fleet } });
  await addNode(`${fleet}-99`, full);

  // This run cannot end while its last listing is held back, and so is alive throughout the next.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const live = validate(
    '--phases hollow-nodes --hollow-nodes 3',
    await relayed(({ url }) =>
      /\/pods\?label/.test(url) && !url.includes(fleet) && url.includes('-hollow-') ? released : undefined,
    ),
  );
  await live.until(/removed 7 hollow nodes of a run that has ended/);
  await eventually(async () => (await nodeNames()).length === 5);
  const before = await nodeNames();

  const next = await validate('--phases ready,hollow-nodes --hollow-nodes 4').ended;
  expect(next).toExitWith(0);
  expect(next.stdout).toContain('1 node Ready');
  expect(await nodeNames()).toEqual(before);
  release();
  expect(await live.ended).toExitWith(0);
  expect(await nodeNames()).toEqual([`${fleet}-99`, 'labelled-by-mistake']);
  expect(await kube.list({ ...NODE_LEASES, labels: 'cluster-e2e/hollow' })).toEqual([]);
  expect((await kube.get(PODS, pod)).spec.nodeName).toBeUndefined();
});

test('after a cancel, Kubernetes removes the hollow nodes with their namespace', async () => {
  const cancelled = validate('--phases hollow-nodes --hollow-nodes 5');
  await eventually(async () => (await kube.list({ api: PODS, labels: 'cluster-e2e/hollow' })).length === 5);
  cancelled.child.kill('SIGINT');
  expect(await cancelled.ended).toExitWith(1);
  await eventually(async () => (await nodeNames()).length === 0, 60_000);
});
