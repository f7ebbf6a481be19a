import { expect, test } from '@jest/globals';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hierarchiesOf } from '../../sandbox/kubernetes/cgroups.js';
import { cli, startCli, temporaryFolder } from '../support/processes.js';
import { STRICT, testOnRealNodes } from '../support/sandbox.js';

const SEQUENCE = ['ready', 'ccm', 'csi']
  .map((phase) => `${phase} standalone`)
  .concat(
    ['ready', 'ccm', 'csi', 'test', 'deletion'].map((phase) => `${phase} hosted`),
    'deletion standalone',
  );

async function wholeJob(nodes, userTest) {
  const reports = temporaryFolder();
  const command = [
    'cluster-e2e',
    'run',
    '--control-plane',
    'hosted',
    '--json',
    '--report-dir',
    reports,
    '--timeout',
    '4m',
    '--test',
    `echo "in $CLUSTER_E2E_SANDBOX"; ${userTest}`,
  ];
  const ran = await cli(['sandbox', '--nodes', nodes, ...STRICT, '--', ...command]);
  expect(ran).toExitWith(0);

  const result = JSON.parse(ran.stdout);
  expect(result.phases.map(({ name, subject }) => `${name} ${subject.split('-').at(-1)}`)).toEqual(SEQUENCE);
  expect(result.phases.filter(({ status }) => status !== 'passed')).toEqual([]);
  // The deletion phases have left the sweep nothing to do.
  expect(result.cleanup).toMatchObject({ result: 'clean', deleted: [] });
  const report = readFileSync(join(reports, 'report.json'), 'utf8');
  expect(JSON.parse(report)).toMatchObject({
    schemaVersion: 1,
    commands: [{ command: 'run', result: 'passed' }],
  });
  expectNothingLeft(/in (\/\S+)/.exec(ran.stderr)[1]);
  return { ...ran, ...result, report };
}

function expectNothingLeft(folder) {
  const commandLine = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  expect(existsSync(folder)).toBe(false);
  if (process.platform !== 'linux') return;
  expect(
    readdirSync('/proc')
      .filter((pid) => /^\d+$/.test(pid))
      .map(commandLine)
      .filter((line) => line.includes(folder)),
  ).toEqual([]);
  expect(hierarchiesOf(folder).filter((hierarchy) => existsSync(hierarchy.folder))).toEqual([]);
}

testOnRealNodes('the whole job, with the nonce through a real Service and a real volume', async () => {
  const { phases } = await wholeJob('real', 'kubectl get nodes -o wide | grep containerd://');
  expect(phases.flatMap(({ skipped }) => skipped)).toEqual([]);
  expect(phases.filter(({ message }) => message.includes('the nonce'))).toHaveLength(4);
});

test('the whole job on simulated nodes says what it skipped, and prints no secret', async () => {
  const { phases, all, report } = await wholeJob(
    'simulated',
    'cat "$KUBECONFIG"; sed -n "s/.*client-key-data: //p" "$KUBECONFIG" | base64 -d; env',
  );
  expect(all).toContain('sandbox: nodes are simulated');
  expect(phases.flatMap(({ skipped }) => skipped)).toEqual(
    Array(4).fill(expect.stringMatching(/: data-path is false$/)),
  );
  expect(all).toContain('client-key-data: ***');
  expect(all).toMatch(/BEGIN PRIVATE KEY-----\n[^\n]*\*\*\*\n/);
  expect(all + report).not.toContain('sandbox-secret-access-key');
});

test('after Ctrl-C, `run` cleans up, and the sandbox leaves nothing behind', async () => {
  const command = [
    'cluster-e2e',
    'run',
    '--phases',
    'ready',
    '--test',
    'echo "testing in $CLUSTER_E2E_SANDBOX"; sleep 600',
  ];
  const job = startCli(['sandbox', ...STRICT, '--', ...command], { detached: true });
  const [, folder] = await job.until(/testing in (\/\S+)\n/);
  // As a terminal does it: to the whole foreground group.
  process.kill(-job.child.pid, 'SIGINT');

  const ran = await job.ended;
  expect(ran).toExitWith(1);
  expect(ran.stdout).toMatch(/^failed +test .*cancelled by SIGINT$/m);
  expect(ran.stdout).toMatch(/^cleanup of .*: clean: [1-9]\d deleted, 0 remaining$/m);
  expectNothingLeft(folder);
});

test('an account without the instance profile is told so before anything is made', async () => {
  const script = 'cluster-e2e provision; echo "exit $?"; kind get clusters';
  const { all } = await cli([
    'sandbox',
    '--nodes',
    'simulated',
    '--fault',
    'no-instance-profile',
    '--',
    'sh',
    '-c',
    script,
  ]);
  expect(all).toMatch(/no instance profile .*aws cloudformation deploy.*exit 1\nNo kind clusters found/s);
});
