import { expect } from '@jest/globals';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unpackedEnvironment, unpackNodePrograms } from '../../sandbox/programs.js';
import { eventually, temporaryFolder } from './processes.js';
import { flagsFor, openSandbox } from './sandbox.js';

const assignments = (env) =>
  Object.entries(env)
    .map(([name, value]) => `${name}='${value}'`)
    .join(' ');

/** A cluster of three real nodes. It is in the sandbox's own network, and so is reached only through its shell. */
export async function openRealCluster() {
  const box = await openSandbox(['--nodes', 'real']);
  const succeed = async (script) => {
    const ran = await box.sh(script);
    expect(ran).toExitWith(0);
    return ran.all;
  };
  const made = JSON.parse(
    await succeed('cluster-e2e provision --workers 2 --json --timeout 4m 2> /dev/null'),
  );
  const sandbox = box.env.CLUSTER_E2E_SANDBOX;
  const tools = unpackedEnvironment(
    await unpackNodePrograms({ signal: new AbortController().signal, say: () => {} }),
  );

  /** Starts a command. `stopAt` ends it once it has printed a pattern, so that no test rests on a time limit. */
  const start = async (command, env = {}) => {
    const folder = temporaryFolder();
    const [log, code] = [join(folder, 'log'), join(folder, 'code')];
    for (const path of [log, code]) writeFileSync(path, '');
    await succeed(
      `(${assignments(env)} ${command} > ${log} 2>&1 & echo $! > ${folder}/pid; wait $!; echo $? > ${code}) > /dev/null 2>&1 &`,
    );
    const result = () => ({ code: parseInt(readFileSync(code, 'utf8')), all: readFileSync(log, 'utf8') });
    const hasEnded = () => !Number.isNaN(result().code);
    const ended = () => eventually(hasEnded).then(result);
    const until = (pattern) => eventually(() => hasEnded() || pattern.test(result().all));
    const stopAt = async (pattern) => {
      await until(pattern);
      if (!hasEnded()) await box.sh(`kill $(cat ${folder}/pid)`);
      return ended();
    };
    return { ended, until, stopAt };
  };

  return {
    ...made,
    box,
    start,
    succeed,
    planeFolder: join(
      sandbox,
      readdirSync(sandbox).find((name) => name.startsWith(`${made.clusterName}-`)),
    ),
    server: /server: (\S+)/.exec(readFileSync(made.kubeconfig, 'utf8'))[1],
    validate: (flags, env) => start(`cluster-e2e validate ${flagsFor(made).join(' ')} ${flags}`, env),
    kubectl: (args) => succeed(`kubectl --kubeconfig ${made.kubeconfig} ${args}`),
    /** Has a rule of the sandbox's own network in force during `work`. */
    async withRule(rule, work) {
      await succeed(`${assignments(tools)} iptables -A ${rule}`);
      try {
        return await work();
      } finally {
        await succeed(`${assignments(tools)} iptables -D ${rule}`);
      }
    },
  };
}
