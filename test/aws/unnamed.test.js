import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { manifest, SERVICES, VOLUMES } from '../../src/kube/objects.js';
import { taggingUnnamed } from '../../src/lifecycle/unnamed/tagging.js';
import { run, useAccount } from '../support/account.js';
import { startBarePlane } from '../support/bare-plane.js';
import { owned } from '../support/fixtures.js';

const OURS = 'e2e-101-1-hosted';
const account = useAccount();
let plane, kube;

beforeAll(async () => ({ plane, kube } = await startBarePlane()));
afterAll(() => plane.stop());

/** A run that is cancelled as soon as it has its cluster, and then a cleanup that cannot reach that cluster. */
async function cancelAndCleanUp(more) {
  const [cancel, progress, events] = [new AbortController(), { clusters: [] }, []];
  const context = { signal: cancel.signal, report: (event) => events.push(event) };
  await taggingUnnamed(progress, account.connect, context, async () => {
    progress.clusters.push({
      clusterName: OURS,
      region: 'us-east-1',
      kubeconfig: plane.kubeconfigPath,
      ...more,
    });
    cancel.abort();
  });
  expect(events.filter(({ type }) => type === 'warning')).toEqual([]);
  expect((await account.cleanup(run('101'))).result).toBe('clean');
}

/** A detached volume, as a driver with no cluster id leaves it. */
async function claim({ uid = randomUUID(), name = `pvc-${uid}`, tags } = {}) {
  const volumeHandle = await account.make.csiVolume('data', { CSIVolumeName: name, ...tags });
  const spec = {
    capacity: { storage: '1Gi' },
    accessModes: ['ReadWriteOnce'],
    claimRef: { namespace: 'default', name, uid },
    csi: { driver: 'ebs.csi.aws.com', volumeHandle },
  };
  await kube.apply(manifest(VOLUMES, { name }, { spec }));
}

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
  await cancelAndCleanUp();
  expect(await account.make.everything()).toEqual(before);
});

test('a cluster that the run did not make keeps its volumes', async () => {
  await claim();
  const before = await account.make.everything();
  await cancelAndCleanUp({ isBorrowed: true });
  expect(await account.make.everything()).toEqual(before);
});

test("a guest's load balancers go with the run although they have the host's name, and the host's own stay", async () => {
  const { make } = account;
  const host = await make.standalone('ci-host', {});
  await make.loadBalancer(host.vpc, host.publicSubnet, owned(host.name));
  const before = await make.everything();
  await make.service(host, host.name, {}, await expose('classic'));
  await make.loadBalancer(host.vpc, host.publicSubnet, owned(host.name), { Name: await expose('network') });
  await cancelAndCleanUp();
  expect(await make.everything()).toEqual(before);
});
