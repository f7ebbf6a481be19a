// Inside a sandbox: kills a whole job at seeded points, cleans up from the run id alone, and prints a line of JSON for each.
// Usage: node chaos.js SEED POINT...
import { createHash } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Fixtures, REPOSITORY } from './fixtures.js';
import { start } from './processes.js';

/** Each stage's first step, and about how long the stage lasts in the sandbox. */
const STAGES = [
  { name: 'provision', step: 'provision', ms: 9000, phases: 'ready' },
  { name: 'validate', step: 'ccm', ms: 4000, phases: 'ccm,csi' },
  { name: 'deletion', step: 'deletion', ms: 6000, phases: 'deletion' },
  { name: 'cleanup', step: 'cleanup', ms: 2500, phases: 'ready' },
];
/** Gives the cluster a load balancer that carries its name alone, as a user's tests do. */
const USER_TEST = `kubectl create service loadbalancer web --tcp 80
  kubectl wait service/web --for 'jsonpath={.status.loadBalancer.ingress}' --timeout 2m`;

const [seed, ...points] = process.argv.slice(2);
const make = new Fixtures(process.env.AWS_ENDPOINT_URL);
const machine = () => ({
  GITHUB_REPOSITORY: REPOSITORY,
  XDG_STATE_HOME: mkdtempSync(join(process.env.CLUSTER_E2E_SANDBOX, 'job-')),
});

/** The stages take turns, and so do hosted and standalone jobs. The seed says when in its stage a point is. */
function pointAt(number) {
  const stage = STAGES[number % STAGES.length];
  const isHosted = (number + Math.floor(number / STAGES.length)) % 2 === 0;
  const fraction = createHash('sha256').update(`${seed} ${number}`).digest().readUInt16BE() / 2 ** 16;
  return { stage, kind: isHosted ? 'hosted' : 'standalone', afterMs: Math.round(fraction * stage.ms) };
}

async function killAt(runId, { stage, kind, afterMs }) {
  const flags = ['--run-id', runId, '--control-plane', kind, '--phases', stage.phases, '--timeout', '4m'];
  const job = start(
    'cluster-e2e',
    [
      'run',
      ...flags,
      ...(stage.name === 'provision' || stage.name === 'validate' ? [] : ['--test', USER_TEST]),
    ],
    { env: machine() },
  );
  await job.until(new RegExp(`^${stage.step} \\(.*${kind}.*\\): started`, 'm'));
  await sleep(afterMs);
  job.child.kill('SIGKILL');
  const { signal, stderr } = await job.ended;
  // The runner's kind cluster dies with it. A host in AWS lives on.
  await start('kind', ['delete', 'cluster', '--name', `e2e-${runId}-1-management`]).ended;
  return signal ? stderr.match(/^[\w ]+(?= (\(.*\))?: started)|^stop kind(?=: started)/gm).at(-1) : undefined;
}

await make.standalone('e2e-10-1-standalone');
await make.hosted(await make.standalone('e2e-1012-1-standalone'), 'e2e-1012-1-hosted');
const neighbours = await make.everything();

for (const number of points.map(Number)) {
  const [point, runId] = [pointAt(number), `101${number}0`];
  let killedIn;
  // A job that ends before its kill has tested nothing, so it runs again with an earlier one.
  while (!(killedIn = await killAt(runId, point))) point.afterMs = Math.floor(point.afterMs / 2);

  const atKill = Object.keys(await make.everything()).length - Object.keys(neighbours).length;
  const swept = await start('cluster-e2e', ['cleanup', '--run-id', runId], { env: machine() }).ended;
  const after = await make.everything();
  const left = Object.keys(after).filter((id) => !(id in neighbours));
  const harmed = Object.keys(neighbours).filter((id) => !isDeepStrictEqual(after[id], neighbours[id]));
  console.log(
    JSON.stringify({
      number,
      kind: point.kind,
      afterMs: point.afterMs,
      killedIn,
      atKill,
      code: swept.code,
      left,
      harmed,
    }),
  );
  if (swept.code !== 0 || left.length + harmed.length > 0) throw new Error(swept.all);
}
