// What a first run meets in an account that AWS does not yet trust.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { existsSync } from 'node:fs';
import { expectChain } from '../support/diagnosis.js';
import { openSandbox } from '../support/sandbox.js';

let box;
beforeAll(async () => (box = await openSandbox(['--nodes', 'simulated'])));
afterAll(() => box?.close());

// Far longer than the test may take, so only giving up can end it.
const JOB = ['--run-id', '1', '--json', '--timeout', '2h'];

test.each([
  ['no-load-balancers', 'no-kubeconfig'],
  ['free-plan', 'api-not-answering'],
])('%s is given up on', async (fault, symptom) => {
  box.turnOn('free-plan', fault);
  expectChain(await box.cli(['provision', ...JOB]), symptom, fault);
  box.turnOff(fault);
});

test('the same cluster then comes up, and a run that keeps it says where its kubeconfig is', async () => {
  const ran = await box.cli(['run', ...JOB, '--phases', 'ready', '--keep-on-failure', '--test', 'exit 1']);
  expect(ran).toExitWith(1);
  const [, path] = /the kubeconfig of e2e-1-1-standalone stays at (.*)/.exec(ran.stderr);
  expect(existsSync(path)).toBe(true);
});
