import { expect, test } from '@jest/globals';
import { join } from 'node:path';
import { ROOT } from '../support/paths.js';
import { cli } from '../support/processes.js';
import { LEAST_RIGHTS } from '../support/sandbox.js';

test('a job that is killed in any stage is cleaned up from its run id, and its neighbours stay whole', async () => {
  // One point in each stage, and one after a host's `ccm` has ended. The benchmark runs many more.
  const chaos = [
    process.execPath,
    join(ROOT, 'test/support/chaos.js'),
    process.env.CHAOS_SEED ?? '1',
    '0',
    '1',
    '6',
    '3',
    '5',
  ];
  const ran = await cli([
    'sandbox',
    '--nodes',
    'simulated',
    '--delay-scale',
    '0.02',
    ...LEAST_RIGHTS,
    '--',
    ...chaos,
  ]);
  expect(ran).toExitWith(0);
  const points = ran.stdout.trim().split('\n').map(JSON.parse);
  expect(points).toEqual(Array(5).fill(expect.objectContaining({ code: 0, left: [], harmed: [] })));
  // Or there was nothing to clean up.
  expect(points.filter(({ atKill }) => atKill > 0).length).toBeGreaterThan(1);
});
