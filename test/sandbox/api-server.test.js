// Against a real API server with no nodes and no stand-ins.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { pending, withDeadline } from '../../src/base/wait.js';
import { Kube } from '../../src/kube/client.js';
import { parseKubeconfig } from '../../src/kube/kubeconfig.js';
import { api, manifest } from '../../src/kube/objects.js';
import { watchUntil } from '../../src/kube/watch.js';
import { listen } from '../../sandbox/daemon.js';
import { PROVIDERS } from '../../sandbox/stand-ins/providers.js';
import { installCrds } from '../../sandbox/stand-ins/crds.js';
import { startBarePlane } from '../support/bare-plane.js';
import { eventually, startCli } from '../support/processes.js';
import { testUnless, UPSTREAM_CRDS } from '../support/sandbox.js';
import { templates } from '../support/templates.js';
import { timedOut } from '../support/time-outs.js';

const CONFIG_MAPS = api('v1', 'ConfigMap');
const signal = new AbortController().signal;
let plane;
let kube;

beforeAll(async () => ({ plane, kube } = await startBarePlane()));
afterAll(() => plane?.stop());

const testWithSchemas = testUnless(
  !UPSTREAM_CRDS && "UPSTREAM_CRDS does not name a folder of upstream's CRDs",
);

testWithSchemas("both templates pass upstream's schemas with strict field validation", async () => {
  await installCrds(
    kube,
    PROVIDERS.flatMap(({ kinds }) => kinds),
    UPSTREAM_CRDS,
    signal,
  );
  const { standalone, hosted } = templates();
  for (const object of [...standalone, ...hosted]) expect(await kube.apply(object)).toMatchObject(object);

  const misspelt = { ...standalone[1], spec: { ...standalone[1].spec, sshKeyname: '' } };
  await expect(kube.apply(misspelt)).rejects.toThrow(/sshKeyname/);
});

test('ready fails when there are no nodes', async () => {
  const ran = await timedOut(
    (limit, env) => startCli(['validate', '--kubeconfig', plane.kubeconfigPath, ...limit], { env }),
    /has no nodes/,
  );
  expect(ran).toExitWith(1);
  expect(ran.stdout).toMatch(
    /^failed +ready: timed out after \w+ waiting for the nodes: the cluster has no nodes\nskipped ccm: ready failed/,
  );
});

/** Waits for a ConfigMap, and is never asked again for the passing of time alone. */
function awaitConfigMap(client, name) {
  const reasons = [];
  const check = ({ maps }) => maps[0]?.metadata.name ?? pending('not there');
  const waiter = (deadline) => ({ signal: deadline, waiting: (reason) => reasons.push(reason) });
  const found = withDeadline(signal, 200_000, (deadline) =>
    watchUntil(
      client,
      name,
      { maps: { api: CONFIG_MAPS, namespace: 'default', name } },
      check,
      waiter(deadline),
      1e9,
    ),
  );
  return { found, reasons };
}

const create = (name) => kube.apply(manifest(CONFIG_MAPS, { name, namespace: 'default' }));

test('a wait sees a change made while its watch was dropped', async () => {
  const sockets = [];
  const port = Number(new URL(kube.server).port);
  const relay = createServer(
    (client) => sockets.push(client) && pipeline(client, connect(port, '127.0.0.1'), client, () => {}),
  );
  const relayed = plane.kubeconfig.replace(`:${port}`, `:${await listen(relay, '127.0.0.1')}`);
  const { found, reasons } = awaitConfigMap(
    Kube.connect(
      parseKubeconfig(relayed, () => {}),
      { signal },
    ),
    'dropped',
  );
  await eventually(() => reasons.length > 0);

  for (const socket of sockets) socket.resetAndDestroy();
  await create('dropped');
  expect(await found).toBe('dropped');
  relay.close();
  for (const socket of sockets) socket.destroy();
});

test('a wait outlives a restart of the API server, and meanwhile does not take the list for empty', async () => {
  const { found, reasons } = awaitConfigMap(kube, 'restarted');
  await eventually(() => reasons.length > 0);
  const restarting = plane.restartApiServer();
  await eventually(() => reasons.some((reason) => reason.includes('no answer from')));
  await Promise.all([restarting, create('restarted')]);
  expect(await found).toBe('restarted');
});
