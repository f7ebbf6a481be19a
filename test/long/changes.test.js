// Upgrades and scalings of each sort of Cluster API cluster. The API servers are real, in two versions.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectChain } from '../support/diagnosis.js';
import { ROOT } from '../support/paths.js';
import { temporaryFolder } from '../support/processes.js';
import { flagsFor, openSandbox } from '../support/sandbox.js';

const FROM = ['--kubernetes-version', 'v1.33.4'];
const TO = ['--upgrade-to', 'v1.34.3'];
const UPGRADED = (nodes) =>
  new RegExp(`^the API server and ${nodes} went from v1\\.33\\.4.* to v1\\.34\\.3$`);
const example = (name) => join(ROOT, 'examples/templates', name);
let box;

beforeAll(async () => (box = await openSandbox(['--nodes', 'simulated', '--kubernetes', '1.33.4'])));
afterAll(() => box?.close());

function file(text) {
  const path = join(temporaryFolder(), 'template.yaml');
  writeFileSync(path, text);
  return path;
}

/** Returns each phase's message, by its title. */
async function wholeJob(runId, ...flags) {
  const ran = await box.cli(['run', '--json', '--timeout', '4m', '--run-id', runId, ...flags]);
  expect(ran).toExitWith(0);
  const { phases, cleanup } = JSON.parse(ran.stdout);
  expect(cleanup).toMatchObject({ result: 'clean', deleted: [] });
  return Object.fromEntries(
    phases.map(({ name, subject, message }) => [`${subject.replace(/.*-/, '')} ${name}`, message]),
  );
}

test('a hosted cluster is scaled and upgraded, and its host is left as it is', async () => {
  const said = await wholeJob(
    '1',
    '--control-plane',
    'hosted',
    ...FROM,
    ...TO,
    '--scale-to',
    '2',
    '--phases',
    'ready,scale,upgrade,deletion',
  );
  expect(Object.keys(said).slice(0, 5)).toEqual([
    'standalone ready',
    'hosted ready',
    'hosted scale',
    'hosted upgrade',
    'hosted ready after upgrade',
  ]);
  expect(said['hosted scale']).toBe('e2e-1-1-hosted-md went from 1 to 2 Ready nodes');
  expect(said['hosted upgrade']).toMatch(UPGRADED('2 nodes'));
});

test("k0rdent's cluster is scaled and upgraded through its ClusterDeployment", async () => {
  const template = file(
    `${readFileSync(example('k0rdent-standalone.yaml'), 'utf8')}    k0s:\n      version: v1.33.4+k0s.0\n`,
  );
  const said = await wholeJob(
    ...['2', '--template', template, '--namespace', 'kcm-system', '--setup', example('install-k0rdent.sh')],
    ...['--workers', '2', '--scale-to', '1', ...TO, '--phases', 'scale,upgrade,deletion'],
  );
  expect(said['standalone scale']).toBe('e2e-2-1-standalone-md went from 2 to 1 Ready node');
  expect(said['standalone upgrade']).toMatch(UPGRADED('2 nodes'));
});

test("a kubeadm cluster's machines are replaced", async () => {
  const said = await wholeJob(
    ...['3', '--template', join(ROOT, 'test/support/kubeadm-v1beta1.yaml'), ...FROM, ...TO],
    ...['--providers', 'addon-helm', '--variables', 'CLIENT_ID=a'],
    ...['--phases', 'upgrade,deletion'],
  );
  expect(said['standalone upgrade']).toMatch(UPGRADED('2 nodes'));
});

test('a machine pool is scaled', async () => {
  const said = await wholeJob(
    ...['4', '--template', example('kubeadm.yaml'), '--providers', 'addon-helm', '--workers', '2'],
    ...['--scale-to', '1', '--phases', 'scale,deletion'],
  );
  expect(said['standalone scale']).toBe('e2e-4-1-standalone-pool went from 2 to 1 Ready node');
});

test('an upgrade that a disruption budget holds up is diagnosed, and passes once that has gone', async () => {
  const made = JSON.parse((await box.cli(['provision', '--json', '--run-id', '5', ...FROM])).stdout);
  const kubectl = async (args) =>
    expect(await box.sh(`kubectl --kubeconfig ${made.kubeconfig} ${args}`)).toExitWith(0);
  await kubectl('create deployment shop --image localhost/busybox:1');
  await kubectl('create poddisruptionbudget shop --selector app=shop --min-available 1');
  await kubectl('rollout status deployment shop');
  const validate = (flags, timeout) =>
    box.cli(['validate', '--json', '--phases', 'upgrade', ...TO, '--timeout', timeout, ...flags]);

  const bare = await validate(['--kubeconfig', made.kubeconfig], '1m');
  expect(bare).toExitWith(2);
  expect(bare.stderr).toContain('A kubeconfig alone is not enough');

  const { chain, rerun } = expectChain(
    await validate(flagsFor(made), '100s'),
    'upgrade-stalled',
    'drain-blocked',
  );
  expect(chain[1]).toMatchObject({
    object: 'Machine default/e2e-5-1-standalone-md-0',
    evidence: expect.stringMatching(/Pod default\/shop-.*disruption budget/),
  });
  expect(rerun).toMatch(/--phases upgrade .*--upgrade-to v1.34.3/);

  // The controllers go on as soon as the budget has gone, and a finished upgrade is refused.
  const resumed = box.startCli(['validate', '--phases', 'upgrade', ...TO, ...flagsFor(made)]);
  await resumed.until(/^connect .*: passed/m);
  await kubectl('delete poddisruptionbudget shop');
  expect(await resumed.ended).toExitWith(0);
  const again = await validate(flagsFor(made), '1m');
  expect(again).toExitWith(2);
  expect(again.stderr).toContain('which the cluster has already');
});
