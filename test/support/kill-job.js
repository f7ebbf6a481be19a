import { createHash } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { start } from './processes.js';

/**
 * Kills `run` at a seeded point, in a sandbox that `openSandbox` gave, and cleans up from its run id alone.
 * The stages take turns. Each has its step, or a line of it, and about how long it lasts from there.
 */
export async function killJob(box, seed, number, stages) {
  const machine = () => ({ XDG_STATE_HOME: mkdtempSync(join(box.env.CLUSTER_E2E_SANDBOX, 'job-')) });
  const [{ step, line = 'started', ms, phases, flags }, runId] = [
    stages[number % stages.length],
    `20${number}0`,
  ];
  const fraction = createHash('sha256').update(`${seed} ${number}`).digest().readUInt16BE() / 2 ** 16;
  const before = await box.make.whole();

  // A job that ends before its kill has tested nothing, so it runs again with an earlier one.
  for (let afterMs = fraction * ms, signal; !signal; afterMs /= 2) {
    const job = box.startCli(
      ['run', '--run-id', runId, '--phases', phases, '--timeout', '4m', ...flags],
      machine(),
    );
    await job.until(new RegExp(`^${step}( \\(.*\\))?: ${line}`, 'm'));
    await sleep(afterMs);
    job.child.kill('SIGKILL');
    ({ signal } = await job.ended);
    // The runner's kind cluster dies with it.
    await start('kind', ['delete', 'cluster', '--name', `e2e-${runId}-1-management`], { env: box.env }).ended;
  }

  const atKill = Object.keys(await box.make.whole()).filter((id) => !(id in before));
  const swept = await box.cli(['cleanup', '--run-id', runId], machine());
  const after = await box.make.whole();
  return {
    step,
    atKill,
    swept,
    left: Object.keys(after).filter((id) => !(id in before)),
    harmed: Object.keys(before).filter((id) => !isDeepStrictEqual(after[id], before[id])),
  };
}
