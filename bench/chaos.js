import { join } from 'node:path';
import { ROOT } from '../test/support/paths.js';
import { cli } from '../test/support/processes.js';
import { LEAST_RIGHTS } from '../test/support/open-sandbox.js';

const POINTS = 56;
/** Each has a sandbox, and so an account, of its own. */
const LANES = 2;

export async function* chaos() {
  const seed = process.env.CHAOS_SEED ?? '1';
  const numbers = Array.from({ length: POINTS }, (_, i) => i);
  const lanes = await Promise.all(
    Array.from({ length: LANES }, (_, lane) => {
      const own = numbers.slice((lane * POINTS) / LANES, ((lane + 1) * POINTS) / LANES).map(String);
      const command = [process.execPath, join(ROOT, 'test/support/chaos.js'), seed, ...own];
      return cli([
        'sandbox',
        '--nodes',
        'simulated',
        '--delay-scale',
        '0.02',
        ...LEAST_RIGHTS,
        '--',
        ...command,
      ]);
    }),
  );
  for (const { code, all } of lanes) if (code !== 0) console.error(all.slice(-6000));

  const points = lanes.flatMap(({ stdout }) => stdout.split('\n').filter(Boolean).map(JSON.parse));
  const clean = points.filter(({ code, left, harmed }) => code === 0 && left.length + harmed.length === 0);
  const steps = [...new Set(points.map(({ killedIn }) => killedIn))].map(
    (step) => `${points.filter(({ killedIn }) => killedIn === step).length} in ${step}`,
  );
  yield {
    figure: `seed ${seed}: ${clean.length} of ${POINTS} kills left nothing and harmed nothing (${steps.join(', ')}); ${points.filter(({ atKill }) => atKill > 0).length} had left something in AWS`,
    target: 'all, and at least 50',
    isMet: clean.length === POINTS,
  };
}
