import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EKSCTL_RIGHTS, openSandbox } from '../support/sandbox.js';

const NAME = 'e2e-7-1-standalone';
const PROVISION = [
  'provision',
  '--provisioner',
  'eksctl',
  '--run-id',
  '7',
  '--extra-tags',
  'team=a',
  '--json',
];
const VALIDATE = ['validate', '--provisioner', 'eksctl', '--cluster-name', NAME];
let box, before, kubeconfig;

beforeAll(async () => {
  box = await openSandbox(['--nodes', 'simulated', '--delay-scale', '0.005', ...EKSCTL_RIGHTS]);
  before = await box.make.whole();
  const ran = await box.cli(PROVISION);
  expect(ran).toExitWith(0);
  expect(ran.stderr).not.toContain('warning');
  ({ kubeconfig } = JSON.parse(ran.stdout));
});
afterAll(() => box.close());

test("the built-in cluster needs no management cluster, and the run's tags are on all that is made for it", async () => {
  expect((await box.sh('kind get clusters')).all).toContain('No kind clusters');
  expect(existsSync(box.env.KUBECONFIG)).toBe(false);
  const made = Object.entries(await box.make.whole()).filter(([id]) => !(id in before));
  const bare = made.filter(([, { tags }]) => tags['cluster-e2e/run'] !== '7' || tags.team !== 'a');
  expect(made.length).toBeGreaterThan(25);
  // What AWS makes for itself: the VPC's main route table, default ACL and group, and EKS's interfaces and profile.
  expect(bare.map(([id]) => id.split('-')[0]).sort()).toEqual(['acl', 'eks', 'eni', 'eni', 'rtb', 'sg']);
  expect(bare.map(([, { tags }]) => tags)).toEqual(Array(6).fill({}));
});

test('its kubeconfig holds no token, and works with real kubectl and nothing on PATH', async () => {
  expect(readFileSync(kubeconfig, 'utf8')).not.toMatch(/k8s-aws-v1|token:/);
  const kubectl = (variables) =>
    box.sh(
      `${variables} ${join(box.env.CLUSTER_E2E_SANDBOX, 'bin/kubectl')} --kubeconfig ${kubeconfig} get nodes`,
    );
  expect(await kubectl('PATH=/nowhere')).toMatchObject({ code: 0, all: expect.stringContaining(' Ready ') });
  expect(await kubectl('AWS_SECRET_ACCESS_KEY=other')).toMatchObject({
    code: 1,
    all: expect.stringContaining('must be logged in'),
  });
});

test('provisioning it again is harmless, and another job cannot take its name', async () => {
  const again = await box.cli(PROVISION);
  expect(again).toExitWith(0);
  expect(again.stderr).toContain('exists already');
  const other = await box.cli(PROVISION, { XDG_STATE_HOME: join(box.env.CLUSTER_E2E_SANDBOX, 'other-job') });
  expect(other).toExitWith(2);
  expect(other.stderr).toContain('is taken');
});

test('it passes ready, ccm, csi and deletion by its name alone, and the account is as it was', async () => {
  const ran = await box.cli([...VALIDATE, '--phases', 'ready,ccm,csi,deletion', '--json']);
  expect(ran).toExitWith(0);
  expect(JSON.parse(ran.stdout).phases.map(({ status }) => status)).toEqual(Array(4).fill('passed'));
  expect(await box.make.whole()).toEqual(before);
});
