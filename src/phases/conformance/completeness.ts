// A JUnit file with no failure does not prove a pass: Ginkgo 1 writes a well-formed one even when it is interrupted,
// and one for each process (shard) of a parallel run.
import { count, present } from '../../base/lists.js';
import type { Results } from './junit.js';
import type { Log } from './log.js';

/** The shard's number in a name such as `junit_02.xml`. */
export const shardOf = (path: string): number | undefined =>
  Number(/(?:^|\/)junit_[^\d/]*(\d\d)\.xml$/.exec(path)?.[1]) || undefined;

const hasEnded = ({ summaries, isStreamed, shards = 1 }: Log): boolean =>
  summaries.length >= (isStreamed ? shards : 1);

/** For results with no failure: why they are not those of a whole run, or undefined if they are. */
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
    // A log with no closing summary may have been copied too early. That is fine if all the planned tests passed.
    if (planned === undefined) return 'the run was cut short: e2e.log has no closing summary';
    if (passed < planned)
      return `the run was cut short: e2e.log planned ${planned}, and has no closing summary`;
  }
  if (logs.some(hasEnded)) return undefined;
  if (unreported > 0)
    return `the run was cut short: the JUnit file counts ${count(unreported, 'test')} of which it has no result`;
  return files.length > 0 && !logs.some(({ hasBegun }) => hasBegun)
    ? "Ginkgo 1's JUnit file does not say whether the run reached its end. Put Ginkgo's output beside it, as e2e.log"
    : undefined;
}
