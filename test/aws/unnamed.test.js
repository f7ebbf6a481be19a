import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { loadKubeconfig } from '../../src/kube/kubeconfig.js';
import { manifest, SERVICES } from '../../src/kube/objects.js';
import { pinOf } from '../../src/kube/pin.js';
import { taggingUnnamed } from '../../src/cluster/unnamed/tagging.js';
import { run, useAccount } from '../support/account.js';
import { startBarePlane } from '../support/bare-plane.js';
import { owned, REPOSITORY } from '../support/fixtures.js';
import { claimNamelessVolume } from '../support/nameless-volume.js';
import { BUILD } from '../support/paths.js';
import { start, temporaryFolder } from '../support/processes.js';

const OURS = 'e2e-101-1-hosted';
const account = useAccount();
let plane, kube;

beforeAll(async () => ({ plane, kube } = await startBarePlane()));
afterAll(() => plane.stop());

const madeCluster = (kubeconfig = plane.kubeconfigPath) => ({
  clusterName: OURS,
  region: 'us-east-1',
  kubeconfig,
  pin: pinOf(loadKubeconfig(kubeconfig, () => {})),
});

/** A run that is cancelled as soon as it has its cluster, and then a cleanup that cannot reach that. Returns the warnings. */
async function cancelAndCleanUp(cluster = madeCluster()) {
  const [cancel, progress, events] = [new AbortController(), { clusters: [] }, []];
  const context = { signal: cancel.signal, report: (event) => events.push(event) };
  await taggingUnnamed(progress, account.connect, context, async () => {
    progress.clusters.push(cluster);
    cancel.abort();
  });
  expect((await account.cleanup(run('101'))).result).toBe('clean');
  return events.filter(({ type }) => type === 'warning').map(({ text }) => text);
}

const claim = (more) => claimNamelessVolume(kube, account.make, more);

/** Returns the name of its load balancer. */
async function expose(name) {
  const spec = { type: 'LoadBalancer', ports: [{ port: 80 }] };
  const { metadata } = await kube.apply(manifest(SERVICES, { name, namespace: 'default' }, { spec }));
  return `a${metadata.uid.replaceAll('-', '')}`.slice(0, 32);
}

test("a detached volume that the cluster's driver made goes with the run, and one that was brought in stays", async () => {
  await claim({ name: 'pvc-restored' });
  await claim({ tags: { CSIVolumeName: 'pvc-other' } });
  await claim({ tags: owned('prod') });
  const before = await account.make.everything();
  await claim();
  expect(await cancelAndCleanUp()).toEqual([]);
  expect(await account.make.everything()).toEqual(before);
});

test('a cluster that the run did not make keeps its volumes', async () => {
  await claim();
  const before = await account.make.everything();
  await cancelAndCleanUp({ ...madeCluster(), isBorrowed: true, pin: undefined });
  expect(await account.make.everything()).toEqual(before);
});

describe('a kubeconfig that a command has changed', () => {
  const [REAL, DOWN] = ['real', 'down'];

  /** Pins the file while it opens `first`, and then has it open `second`, in a context of that name. */
  function switched([first, firstContext], [second, secondContext]) {
    const { clusters, users } = parse(plane.kubeconfig);
    const path = join(temporaryFolder(), 'kubeconfig');
    const write = (...contexts) =>
      writeFileSync(
        path,
        JSON.stringify({
          users,
          clusters: [
            { ...clusters[0], name: REAL },
            { name: DOWN, cluster: { server: 'https://127.0.0.1:9' } },
          ],
          contexts: contexts.map(([cluster, name]) => ({ name, context: { cluster, user: users[0].name } })),
          'current-context': contexts[0][1],
        }),
      );
    write([first, firstContext]);
    const cluster = madeCluster(path);
    write([second, secondContext], [first, firstContext]);
    return cluster;
  }

  test.each([
    ['a new context', 'staging'],
    ["the run's own context", 'run'],
  ])("takes nothing from somebody else's cluster in %s, and warns", async (_name, context) => {
    await claim();
    const before = await account.make.everything();
    const warnings = await cancelAndCleanUp(switched([DOWN, 'run'], [REAL, context]));
    expect(await account.make.everything()).toEqual(before);
    expect(warnings).toEqual([expect.stringContaining('may be left')]);
  });

  test("still leads to the run's cluster while it has that context", async () => {
    const before = await account.make.everything();
    await claim();
    expect(await cancelAndCleanUp(switched([REAL, 'run'], [DOWN, 'staging']))).toEqual([]);
    expect(await account.make.everything()).toEqual(before);
  });
});

test("the root action's post step takes a volume that the job's own steps made", async () => {
  const before = await account.make.everything();
  await claim();
  const env = {
    ...account.env(),
    RUNNER_TEMP: temporaryFolder(),
    STATE_progress: JSON.stringify({ clusters: [madeCluster()] }),
    STATE_claims: JSON.stringify({ names: [OURS], regions: ['us-east-1'], repository: REPOSITORY }),
  };
  expect(await start(process.execPath, [join(BUILD, 'root-post.mjs')], { env }).ended).toExitWith(0);
  expect(await account.make.everything()).toEqual(before);
});

test("a guest's load balancers go with the run although they have the host's name, and the host's own stay", async () => {
  const { make } = account;
  const host = await make.standalone('ci-host', {});
  await make.loadBalancer(host.vpc, host.publicSubnet, owned(host.name));
  const before = await make.everything();
  await make.service(host, host.name, {}, await expose('classic'));
  await make.loadBalancer(host.vpc, host.publicSubnet, owned(host.name), { Name: await expose('network') });
  expect(await cancelAndCleanUp()).toEqual([]);
  expect(await make.everything()).toEqual(before);
});
