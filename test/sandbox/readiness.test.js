// The test plays the controllers, on a real API server.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { installCrds } from '../../sandbox/stand-ins/crds.js';
import { manifest } from '../../src/kube/objects.js';
import * as kinds from '../../src/provisioners/cluster-api/kinds.js';
import { clusterReady } from '../../src/provisioners/cluster-api/readiness.js';
import { never } from '../support/account.js';
import { startBarePlane } from '../support/bare-plane.js';

const { CLUSTERS, HOSTED_CONTROL_PLANES: PLANES, MACHINE_DEPLOYMENTS, MACHINE_POOLS, MACHINES } = kinds;
let plane;
let kube;

beforeAll(async () => {
  ({ plane, kube } = await startBarePlane());
  await installCrds(kube, [CLUSTERS, PLANES, MACHINE_DEPLOYMENTS, MACHINE_POOLS, MACHINES], undefined, never);
});
afterAll(() => plane?.stop());

test.each([
  ['status', CLUSTERS, (generation) => ({ observedGeneration: generation })],
  [
    'condition',
    PLANES,
    (generation) => ({ conditions: [{ type: 'Available', status: 'True', observedGeneration: generation }] }),
  ],
])('a %s that was written for an earlier spec is not believed', async (name, changed, statusAt) => {
  const ref = { name, namespace: 'default' };
  const conditions = [{ type: 'Available', status: 'True' }];
  const controlPlaneRef = { apiGroup: 'controlplane.cluster.x-k8s.io', kind: PLANES.kind, name };
  for (const [api, spec, status] of [
    [CLUSTERS, { controlPlaneRef }, { conditions }],
    [PLANES, { replicas: 1 }, { conditions, readyReplicas: 1 }],
    [MACHINE_POOLS, { clusterName: name, replicas: 1 }, { phase: 'Running', nodeRefs: [{}] }],
  ]) {
    await kube.create(manifest(api, ref, { spec }));
    await kube.patch(api, ref, { status }, 'status');
  }
  await kube.patch(changed, ref, { status: statusAt(1) }, 'status');
  await kube.patch(changed, ref, { spec: { version: 'v1.36.4' } });

  const [heard, patches] = [[], []];
  const waiting = (text) => {
    heard.push(text);
    patches.push(kube.patch(changed, ref, { status: statusAt(2) }, 'status'));
  };
  expect(await clusterReady(kube, ref, { signal: never, waiting })).toBe(1);
  await Promise.all(patches);
  expect(heard).toEqual([
    expect.stringContaining(`the status of ${changed.kind} ${name} is behind its spec`),
  ]);
});
