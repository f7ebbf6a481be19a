// Jobs for a sandbox with real controllers. Its network is its own, so they run inside it.
// Usage there: node real-jobs.js FUNCTION ARGUMENTS_AS_JSON
import { join } from 'node:path';
import { Fixtures } from './fixtures.js';
import { killJob } from './kill-job.js';
import { cli, eventually, start, startCli } from './processes.js';

const box = {
  env: process.env,
  make: new Fixtures(process.env.AWS_ENDPOINT_URL),
  cli: (args, env) => cli(args, { env }),
  startCli: (args, env) => startCli(args, { env }),
};

const JOBS = {
  /** `left` is what the account has afterwards that it did not have before. */
  async whole(flags) {
    const before = await box.make.whole();
    const ran = await box.cli(['run', '--json', '--timeout', '15m', ...flags]);
    return { ...ran, left: Object.keys(await box.make.whole()).filter((id) => !(id in before)) };
  },

  async neighbours(...names) {
    for (const name of names) await box.make.standalone(name);
  },

  kill: (seed, number, stages) => killJob(box, seed, number, stages),

  /** Provisions until an AWSCluster is ready. Returns that, and all that AWS has for it. */
  async infrastructure(runId, flags) {
    const before = await box.make.whole();
    const job = box.startCli(['provision', '--run-id', runId, ...flags]);
    await job.until(/^provision .*: started/m);
    const name = `e2e-${runId}-1-management`;
    const kubeconfig = join(process.env.CLUSTER_E2E_SANDBOX, name);
    await start('sh', ['-c', 'kind get kubeconfig --name "$0" > "$1"', name, kubeconfig]).ended;
    const awsCluster = await eventually(async () => {
      if (job.child.exitCode) throw new Error((await job.ended).all);
      const { stdout } = await start('kubectl', [
        '--kubeconfig',
        kubeconfig,
        'get',
        'awsclusters',
        '-o',
        'json',
      ]).ended;
      return JSON.parse(stdout).items.find(({ status }) => status?.ready);
    });
    job.child.kill('SIGKILL');
    await start('kind', ['delete', 'cluster', '--name', name]).ended;
    const made = Object.entries(await box.make.whole()).filter(([id]) => !(id in before));
    const swept = await box.cli(['cleanup', '--run-id', runId]);
    const left = Object.keys(await box.make.whole()).filter((id) => !(id in before));
    return { awsCluster, made: Object.fromEntries(made), swept, left };
  },
};

const [job, args] = process.argv.slice(2);
console.log(JSON.stringify((await JOBS[job](...JSON.parse(args))) ?? null));
