// A program that uses the library of commit 8ac87a9, whose path is its argument. Never edit this.
const { cleanup, provision, validate } = require(process.argv[2]);

async function main() {
  const heard = [];
  const control = { onProgress: (line) => heard.push(line) };
  const cluster = await provision(
    { runId: '77', workers: 1, extraTags: { team: 'ci' }, timeout: '10m' },
    control,
  );
  const { result, phases } = await validate({ ...cluster, phases: ['ready'] }, control);
  const refused = await validate({ ...cluster, phases: ['none'] }, control).catch((error) => error);
  const plan = await cleanup({ runId: cluster.runId, dryRun: true }, control);
  const swept = await cleanup({ runId: cluster.runId }, control);
  return {
    name: cluster.clusterName,
    validated: [result, phases[0].name, phases[0].status],
    refused: refused.exitCode,
    cleaned: [plan.result, swept.result, swept.deleted.some(({ kind }) => kind === 'vpc')],
    wasHeard: heard.length > 0,
  };
}

main().then((outcome) => console.log(JSON.stringify(outcome)));
