import { afterAll, expect } from '@jest/globals';
import { flagsFor, openSandbox, testOnRealNodes } from '../support/sandbox.js';

let opening;

/** One cluster on real nodes, made by the first test that needs it. */
function cluster() {
  return (opening ??= openSandbox(['--nodes', 'real']).then(async (box) => {
    const made = await box.sh('cluster-e2e provision --json --timeout 4m 2> /dev/null');
    expect(made).toExitWith(0);
    const { kubeconfig } = JSON.parse(made.all);
    return {
      box,
      validate: (flags) =>
        box.sh(`cluster-e2e validate ${flagsFor(JSON.parse(made.all)).join(' ')} ${flags}`),
      kubectl: (args) => box.sh(`kubectl --kubeconfig ${kubeconfig} ${args}`),
    };
  }));
}

afterAll(async () => (await opening)?.box.close());

testOnRealNodes('csi fails on a volume that returns other data', async () => {
  const { box, validate } = await cluster();
  const ran = await box.withFault('corrupt-volume', () => validate('--phases csi --timeout 3m'));
  expect(ran).toExitWith(1);
  expect(ran.all).toMatch(
    /^failed +csi .*returned other data: [0-9a-f]{32} was written, and "other data" was read/m,
  );
});

testOnRealNodes('ccm fails on a load balancer that never answers, and removes its probe', async () => {
  const { box, validate, kubectl } = await cluster();
  const ran = await box.withFault('silent-load-balancer', () => validate('--phases ccm --timeout 25s'));
  expect(ran).toExitWith(1);
  expect(ran.all).toMatch(
    /^failed +ccm .*waiting for an answer from http:\/\/\S+\.elb\.amazonaws\.com\/nonce: timed out after 5s/m,
  );
  expect((await kubectl('get namespaces')).all).not.toMatch(/cluster-e2e-\S+ +Active/);
});

testOnRealNodes("pods resolve Services through the cluster's CoreDNS", async () => {
  const { kubectl } = await cluster();
  const script = 'until nslookup kubernetes.default.svc.cluster.local; do sleep 1; done';
  expect(
    await kubectl(`run dns --image localhost/busybox:1 --restart Never -- sh -c '${script}'`),
  ).toExitWith(0);
  expect(await kubectl('wait pod/dns --for jsonpath={.status.phase}=Succeeded --timeout 3m')).toExitWith(0);
  expect((await kubectl('logs dns')).all).toContain('10.96.0.1\n');
});
