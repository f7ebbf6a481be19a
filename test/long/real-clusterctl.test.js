// Our dry run beside the real clusterctl's `generate cluster`.
import { afterAll, expect } from '@jest/globals';
import { loadAll } from 'js-yaml';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quoted } from '../../src/base/command-line.js';
import { temporaryFolder } from '../support/processes.js';
import { REAL, testWith } from '../support/real-programs.js';
import { openSandbox } from '../support/sandbox.js';
import { CASES, dryRun, NAME, read, variablesOf, withoutOursAndNulls } from '../support/upstream-templates.js';

const test = testWith('clusterctl');
let box;
afterAll(() => box?.close());

function file(text) {
  const path = join(temporaryFolder(), 'template.yaml');
  writeFileSync(path, text);
  return path;
}

async function generated(one) {
  box ??= await openSandbox(['--nodes', 'simulated', '--controllers', REAL]);
  const output = file('');
  const words = [
    ...['env', ...Object.entries(variablesOf(one)).map((pair) => pair.join('='))],
    ...['clusterctl', 'generate', 'cluster', NAME, '--target-namespace', 'default'],
    ...['--from', file(one.files.map(read).join('\n---\n'))],
  ];
  expect(await box.sh(`${words.map(quoted).join(' ')} > ${output}`)).toEqual({ code: 0, all: '' });
  return loadAll(readFileSync(output, 'utf8'));
}

async function expectAgreement(one) {
  const ran = await dryRun(one);
  expect(ran).toExitWith(0);
  const sorted = (objects) =>
    withoutOursAndNulls(objects).sort((a, b) =>
      `${a.kind} ${a.metadata.name}`.localeCompare(`${b.kind} ${b.metadata.name}`),
    );
  const theirs = sorted(await generated(one));
  expect(theirs.map(({ kind }) => kind).join()).toMatch(/\bCluster(Deployment)?\b/);
  expect(sorted(loadAll(ran.stdout))).toEqual(theirs);
}

for (const one of CASES) test(`both make the same of ${one.files[0]}`, () => expectAgreement(one));

test("both make the same of k0smotron's base, once its bucket has a name that we accept", () => {
  const text = read('k0smotron/cluster-with-ignition-provisioner.yaml');
  return expectAgreement({
    files: [file(text.replace('aws-ignition-test', 'aws-${CLUSTER_NAME}'))],
    values: 'k0smotron/values.txt',
    region: 'eu-west-1',
  });
});
