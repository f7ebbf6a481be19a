// Ginkgo 1 leaves a well-formed JUnit file with no failure in it when it is interrupted, and one for each process.
import { count, present } from '../../base/lists.js';
import type { Results } from './junit.js';
import type { Log } from './log.js';

/** The number of the process that wrote a file of this name. */
export const shardOf = (path: string): number | undefined =>
  Number(/(?:^|\/)junit_[^\d/]*(\d\d)\.xml$/.exec(path)?.[1]) || undefined;

const hasEnded = ({ summaries, isStreamed, shards = 1 }: Log): boolean =>
  summaries.length >= (isStreamed ? shards : 1);

/** Why results with no failure in them are not those of a whole run that passed. */
export function whyIncomplete(results: Results): string | undefined {
  const { passed, unreported, ginkgo1Files: files, logs, shardsBeside } = results;
  if (logs.some(({ hasFailed }) => hasFailed)) return 'e2e.log says that the suite failed or was interrupted';

  const shards = Math.max(
    0,
    ...present([...files.map(shardOf), ...logs.map((log) => log.shards)]),
    shardsBeside,
  );
  if (files.length > 0 && files.length < shards)
    return `this is ${count(files.length, 'shard')} of at least ${shards}. Give the folder or tarball with all of them`;

  for (const log of logs) {
    const { planned, summaries, hasBegun } = log;
    const logged = summaries.reduce((a, b) => a + b, 0);
    if (passed < logged) return `e2e.log counts ${logged} that passed, so results are missing`;
    if (!hasBegun || hasEnded(log)) continue;
    // A log that was copied too early does not spoil results that hold all that it planned.
    if (planned === undefined) return 'the run was cut short: e2e.log has no closing summary';
    if (passed < planned)
      return `the run was cut short: e2e.log planned ${planned}, and has no closing summary`;
  }
  return unreported > 0 && !logs.some(hasEnded)
    ? `the run was cut short: the JUnit file counts ${count(unreported, 'test')} of which it has no result`
    : undefined;
}

/** Ginkgo 2's JUnit file says for itself whether the suite succeeded. */
export const lacksProofOfEnd = ({ ginkgo1Files, logs }: Results): boolean =>
  ginkgo1Files.length > 0 && !logs.some((log) => log.hasBegun || hasEnded(log));
