import { owned, PAST, runTags } from '../test/support/fixtures.js';
import { awsNuke } from './aws-nuke.js';
import { chaosEksTemplate } from './chaos-eks-template.js';
import { chaos } from './chaos.js';
import { hollowNodes } from './hollow-nodes.js';
import { repeatedText, secrets } from './secrets.js';
import { randomAccounts } from './random-accounts.js';
import { startUp } from './start-up.js';

/** The slowest single deletion, a NAT gateway's. */
const FLOOR_SECONDS = 60;

async function addRun(make, id, more) {
  const [standalone, hosted] = ['standalone', 'hosted'].map((kind) => `e2e-${id}-1-${kind}`);
  await make.hosted(
    await make.standalone(standalone, runTags(standalone, more)),
    hosted,
    runTags(hosted, more),
  );
}

/** Ids that are no numbers, so that only their expiry counts and GitHub is not asked. */
async function addExpiredRuns(make, count) {
  for (let i = 0; i < count; i++) await addRun(make, `n${count}r${i}`, { 'cluster-e2e/expires': PAST });
}

const timed = ({ seconds, calls, removed }, most) => ({
  figure: `${seconds.toFixed(1)} s, ${(seconds / FLOOR_SECONDS).toFixed(2)} times the floor, ${calls} calls, ${removed} resources`,
  target: `at most ${most} times`,
  isMet: seconds <= most * FLOOR_SECONDS,
});

export const BENCHMARKS = {
  async *'one-run'(bench) {
    await addRun(bench.make, '1012');
    const neighbour = await bench.make.ids();
    await addRun(bench.make, '101');
    yield timed(await bench.cleanup(['--run-id', '101'], neighbour), 1.1);
  },

  async *'aws-nuke'(bench) {
    await addRun(bench.make, '1012');
    const neighbour = await bench.make.ids();
    await addRun(bench.make, '101');
    const { seconds, calls, code } = await awsNuke(bench, '101');
    const left = await bench.make.ids();
    const [leaked, taken] = [
      left.filter((id) => !neighbour.includes(id)),
      neighbour.filter((id) => !left.includes(id)),
    ];
    yield {
      figure: `${seconds.toFixed(1)} s, ${calls} calls, exit code ${code}, ${leaked.length} of the run's resources left, ${taken.length} of the neighbour's taken`,
    };
  },

  async *'ten-runs'(bench) {
    const empty = await bench.make.ids();
    await addExpiredRuns(bench.make, 10);
    yield timed(await bench.cleanup(['--abandoned'], empty), 1.3);
  },

  async *'hundred-runs'(bench) {
    const empty = await bench.make.ids();
    const results = [];
    for (const count of [10, 100]) {
      await addExpiredRuns(bench.make, count);
      const { calls, removed, seconds, megabytes } = await bench.cleanup(['--abandoned'], empty, {
        delayScale: 0.1,
      });
      results.push({ each: calls / removed, megabytes });
      yield {
        figure: `${count} runs: ${seconds.toFixed(0)} s, ${calls} calls, ${removed} resources, ${megabytes.toFixed(0)} MB`,
      };
    }
    const [ten, hundred] = results;
    yield {
      figure: `${ten.each.toFixed(2)}, then ${hundred.each.toFixed(2)} calls a resource`,
      target: 'no growth',
      isMet: hundred.each <= ten.each,
    };
    yield {
      figure: `${hundred.megabytes.toFixed(0)} MB at the peak`,
      target: 'under 256 MB',
      isMet: hundred.megabytes < 256,
    };
  },

  async *'crowded-account'(bench) {
    const { make } = bench;
    const callsForOneRun = async (id) => {
      const before = await make.ids();
      await addRun(make, id);
      return (await bench.cleanup(['--run-id', id], before)).calls;
    };
    const alone = await callsForOneRun('101');

    // A hundred of each cluster's kinds, 200 load balancers among them, and volumes for the rest.
    const empty = (await make.ids()).length;
    for (let i = 0; i < 100; i++) await make.standalone(`e2e-${1020 + i}-1-standalone`);
    for (let n = (await make.ids()).length - empty; n < 5000; n++)
      await make.volume(owned(`other-${n % 100}`));
    const crowded = await callsForOneRun('102');
    yield {
      figure: `${crowded} calls against ${alone}, ${(crowded / alone).toFixed(2)} times`,
      target: 'at most 1.2 times',
      isMet: crowded <= 1.2 * alone,
    };
  },

  async *'hollow-nodes'(bench) {
    const thousand = await hollowNodes(bench, 1000);
    yield { ...thousand, target: 'under 60 s', isMet: thousand.seconds < 60 };
    const five = await hollowNodes(bench, 5000);
    yield { ...five, target: 'under 512 MB', isMet: five.megabytes < 512 };
  },

  secrets,
  'repeated-text': repeatedText,
  'start-up': startUp,
  chaos,
  'chaos-eks-template': chaosEksTemplate,
  'random-accounts': randomAccounts,
};
