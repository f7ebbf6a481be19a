// Upgrades between two real versions of Kubernetes, on real nodes.
import { afterAll, expect } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../support/processes.js';
import { flagsFor, openSandbox, testOnRealNodes } from '../support/sandbox.js';

let opening;
const sandbox = () => (opening ??= openSandbox(['--nodes', 'real', '--kubernetes', '1.33.4']));
afterAll(async () => (await opening)?.close());

async function run(command) {
  const out = join(temporaryFolder(), 'out.json');
  const ran = await (await sandbox()).sh(`cluster-e2e ${command} --json --timeout 4m > ${out}`);
  return { ran, ...JSON.parse(readFileSync(out, 'utf8')) };
}

testOnRealNodes('a volume keeps its data, a load balancer answers, and the phases pass again', async () => {
  const { ran, phases, cleanup } = await run(
    'run --run-id 1 --kubernetes-version v1.33.4 --phases csi,upgrade,deletion --upgrade-to v1.34.3',
  );
  expect(ran).toExitWith(0);
  expect(phases.map(({ name }) => name)).toEqual([
    'ready',
    'csi',
    'upgrade',
    'ready after upgrade',
    'csi after upgrade',
    'deletion',
  ]);
  expect(phases[2].skipped).toEqual([]);
  expect(phases[2].message).toMatch(
    /^the API server and 2 nodes went from v1\.33\.4.* to v1\.34\.3.*The longest gap .* of \d\d+ requests failed\. A volume kept its data$/,
  );
  expect(cleanup).toMatchObject({ result: 'clean', deleted: [] });
});

testOnRealNodes('an upgrade after which a volume holds other data fails', async () => {
  const made = await run('provision --run-id 2 --kubernetes-version v1.33.4 --workers 0');
  expect(made.ran).toExitWith(0);
  const { ran, phases } = await (
    await sandbox()
  ).withFault('corrupt-volume', () =>
    run(`validate ${flagsFor(made).join(' ')} --phases upgrade --upgrade-to v1.34.3`),
  );
  expect(ran).toExitWith(1);
  expect(phases.slice(1)).toMatchObject([
    { name: 'upgrade', status: 'failed', message: expect.stringContaining('returned other data') },
    { name: 'ready after upgrade', status: 'skipped' },
  ]);
});
