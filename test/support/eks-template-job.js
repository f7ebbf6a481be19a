// A job on our example of the AWS provider's EKS templates, in a sandbox that `openSandbox` gave.
import { createHash } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { ROOT } from './paths.js';
import { start } from './processes.js';

export const EKS_EXAMPLE = join(ROOT, 'examples/templates/eks.yaml');
export const EKS_VERSION = ['--kubernetes-version', 'v1.34.1'];

/** Each stage's first step, and about how long the stage lasts in the sandbox. */
const STAGES = [
  { step: 'provision', ms: 14_000, phases: 'ready' },
  { step: 'deletion', ms: 12_000, phases: 'deletion' },
  { step: 'cleanup', ms: 10_000, phases: 'ready' },
];

export const wholeAccount = async ({ make }) => ({
  ...(await make.everything()),
  ...(await make.everythingElse()),
});

/** Kills the job at a seeded point, and cleans up from its run id alone. The stages take turns. */
export async function killEksTemplateJob(box, seed, number) {
  const machine = () => ({ XDG_STATE_HOME: mkdtempSync(join(box.env.CLUSTER_E2E_SANDBOX, 'job-')) });
  const [{ step, ms, phases }, runId] = [STAGES[number % STAGES.length], `20${number}0`];
  const fraction = createHash('sha256').update(`${seed} ${number}`).digest().readUInt16BE() / 2 ** 16;
  const before = await wholeAccount(box);

  const flags = [
    '--run-id',
    runId,
    '--template',
    EKS_EXAMPLE,
    ...EKS_VERSION,
    '--phases',
    phases,
    '--timeout',
    '4m',
  ];
  // A job that ends before its kill has tested nothing, so it runs again with an earlier one.
  for (let afterMs = fraction * ms, signal; !signal; afterMs /= 2) {
    const job = box.startCli(['run', ...flags], machine());
    await job.until(new RegExp(`^${step}( \\(.*\\))?: started`, 'm'));
    await sleep(afterMs);
    job.child.kill('SIGKILL');
    ({ signal } = await job.ended);
    // The runner's kind cluster dies with it.
    await start('kind', ['delete', 'cluster', '--name', `e2e-${runId}-1-management`], { env: box.env }).ended;
  }

  const atKill = Object.keys(await wholeAccount(box)).filter((id) => !(id in before));
  const swept = await box.cli(['cleanup', '--run-id', runId], machine());
  const after = await wholeAccount(box);
  return {
    step,
    atKill,
    swept,
    left: Object.keys(after).filter((id) => !(id in before)),
    harmed: Object.keys(before).filter((id) => !isDeepStrictEqual(after[id], before[id])),
  };
}
