// Upgrades and scalings of eksctl's clusters. The API servers are real, in two versions.
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileWith, HEAD } from '../support/cluster-config.js';
import { expectChain } from '../support/diagnosis.js';
import { eventually, temporaryFolder } from '../support/processes.js';
import { EKSCTL_RIGHTS, openSandbox, testOnRealNodes } from '../support/sandbox.js';

const open = (nodes) => openSandbox(['--nodes', nodes, '--kubernetes', '1.33.4', ...EKSCTL_RIGHTS]);
const TO = ['--upgrade-to', '1.34'];

testOnRealNodes(
  'the built-in cluster is upgraded with its add-ons, and a volume keeps its data',
  async () => {
    const [box, out] = [await open('real'), join(temporaryFolder(), 'out.json')];
    try {
      const ran = await box.sh(
        `cluster-e2e run --provisioner eksctl --kubernetes-version 1.33 ${TO.join(' ')} --phases csi,upgrade,deletion --timeout 6m --json > ${out}`,
      );
      expect(ran).toExitWith(0);
      const { phases, cleanup } = JSON.parse(readFileSync(out, 'utf8'));
      expect(phases.map(({ name }) => name).slice(2, 5)).toEqual([
        'upgrade',
        'ready after upgrade',
        'csi after upgrade',
      ]);
      expect(phases[2].skipped).toEqual([]);
      expect(phases[2].message).toMatch(
        /^the API server and 1 node went from v1\.33\.4.* to v1\.34\.3.*The longest gap .*A volume kept its data$/,
      );
      expect(ran.all).toContain('the add-on aws-ebs-csi-driver went from v1.33.0-eksbuild.1 to v1.34.0');
      expect(cleanup).toMatchObject({ result: 'clean', deleted: [] });
    } finally {
      await box.close();
    }
  },
);

describe('on simulated nodes', () => {
  let box, before;
  beforeAll(async () => {
    box = await open('simulated');
    before = await box.make.whole();
  });
  afterEach(async () => expect(await box.make.whole()).toEqual(before));
  afterAll(() => box.close());

  async function provision(runId, groups) {
    const template = fileWith(`${HEAD}metadata: { version: '1.33' }\n${groups}`);
    const made = await box.cli(['provision', '--json', '--run-id', runId, '--template', template]);
    expect(made).toExitWith(0);
    const { clusterName, kubeconfig } = JSON.parse(made.stdout);
    return {
      kubectl: async (args) =>
        expect(await box.sh(`kubectl --kubeconfig ${kubeconfig} ${args}`)).toExitWith(0),
      validate: (...flags) =>
        box.cli(['validate', '--json', '--provisioner', 'eksctl', '--cluster-name', clusterName, ...flags]),
      cleanUp: async () => expect(await box.cli(['cleanup', '--run-id', runId])).toExitWith(0),
    };
  }

  const BUDGET = [
    'create deployment shop --image localhost/busybox:1',
    'create poddisruptionbudget shop --selector app=shop --min-available 1',
    'rollout status deployment shop',
  ];

  test('groups of both sorts are scaled past their limits, and a self-managed one is not upgraded', async () => {
    const { validate, cleanUp } = await provision(
      '1',
      'managedNodeGroups: [{ name: a, desiredCapacity: 2 }]\nnodeGroups: [{ name: b, desiredCapacity: 1 }]',
    );
    for (const [group, to, said] of [
      ['a', '1', 'a went from 2 to 1 Ready node'],
      ['b', '2', 'b went from 1 to 2 Ready nodes'],
    ]) {
      const ran = await validate(
        '--phases',
        'scale',
        '--scale-group',
        group,
        '--scale-to',
        to,
        '--timeout',
        '3m',
      );
      expect(ran).toExitWith(0);
      expect(JSON.parse(ran.stdout).phases.at(-1).message).toBe(said);
    }
    const refused = await validate('--phases', 'upgrade', ...TO);
    expect(refused).toExitWith(2);
    expect(refused.stderr).toContain('the node group b a new version, since it is self-managed');
    await cleanUp();
  });

  test('an upgrade that a disruption budget stops is diagnosed, and passes once that has gone', async () => {
    const { kubectl, validate, cleanUp } = await provision(
      '2',
      'managedNodeGroups: [{ name: a, minSize: 1 }]',
    );
    for (const args of BUDGET) await kubectl(args);
    const upgrade = () => validate('--phases', 'upgrade', ...TO, '--timeout', '4m');
    const { chain } = expectChain(await upgrade(), 'stack-failed', 'drain-blocked');
    expect(chain[1].object).toMatch(/-nodegroup-a\/ManagedNodeGroup$/);

    await kubectl('delete poddisruptionbudget shop');
    const again = await upgrade();
    expect(again).toExitWith(0);
    expect(again.stderr).not.toContain('upgrade the control plane');
    await cleanUp();
  });

  test('a run that is killed while a group is updated is cleaned up', async () => {
    const job = box.startCli([
      ...['run', '--run-id', '3', '--provisioner', 'eksctl', '--kubernetes-version', '1.33', ...TO],
      ...['--phases', 'upgrade', '--install', BUDGET.map((args) => `kubectl ${args}`).join('; ')],
    ]);
    await job.until(/vpc-cni went from.*waiting for CloudFormation stack/s);
    const group = { clusterName: 'e2e-3-1-standalone', nodegroupName: 'workers' };
    await eventually(
      async () => (await box.make.eks('DescribeNodegroup', group)).nodegroup.status === 'UPDATING',
    );
    job.child.kill('SIGKILL');
    await job.ended;
    expect(await box.cli(['cleanup', '--run-id', '3'])).toExitWith(0);
  });

  test('a version that EKS lacks is refused before anything is made', async () => {
    const versions = ['--kubernetes-version', '1.35', '--upgrade-to', '1.36'];
    const ran = await box.cli(['run', '--provisioner', 'eksctl', '--phases', 'upgrade', ...versions]);
    expect(ran).toExitWith(2);
    expect(ran.stderr).toContain('EKS does not offer Kubernetes 1.36');
    expect(ran.stderr).not.toContain('deploying stack');
  });
});
