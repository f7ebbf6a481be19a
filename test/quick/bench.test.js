import { expect, test } from '@jest/globals';
import { join } from 'node:path';
import { ROOT } from '../support/paths.js';
import { start } from '../support/processes.js';

test('the benchmarks load without jest, and name themselves when asked for one that is not there', async () => {
  const { all } = await start(process.execPath, [join(ROOT, 'bench/run.js'), 'no-such']).ended;
  expect(all).toMatch(/There is no benchmark no-such\. Choose from: one-run, .*chaos/);
});
