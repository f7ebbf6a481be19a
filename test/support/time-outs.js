import { join } from 'node:path';
import { ROOT } from './paths.js';

/** Longer than any test, and the length of no other timer. */
const MINUTES = 29;

const ENV = {
  NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, 'test/support/early-deadline.cjs'))}`,
  TEST_DEADLINE_MS: String(MINUTES * 60_000),
};

/**
 * Runs a command that waits in vain, and has its time-out come once each condition has been met, however
 * long that takes. A condition is a pattern for it to print, or a function to await. `start` is given the
 * flags and the variables to add.
 */
export async function timedOut(start, ...conditions) {
  const job = start(['--timeout', `${MINUTES}m`], ENV);
  try {
    for (const condition of conditions)
      await (condition instanceof RegExp ? job.until(condition) : condition());
  } catch (error) {
    job.child.kill();
    throw new Error(`${error.message}\n${(await job.ended).all}`, { cause: error });
  }
  job.child.kill('SIGUSR2');
  return job.ended;
}
