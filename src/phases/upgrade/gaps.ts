import { formatDuration } from '../../base/duration.js';
import { count } from '../../base/lists.js';
import { pending, waitFor, withEnd } from '../../base/wait.js';

const ASK_EVERY = 500;

export interface Requests {
  startedAt: number;
  endedAt: number;
  /** When each request that got its answer was sent. */
  answered: number[];
  failed: number;
}

/** Asks at a steady pace during `work`. A request that hangs does not hold up the next. */
export async function askingDuring<T>(
  ask: () => Promise<boolean>,
  work: () => Promise<T>,
): Promise<[T, Requests]> {
  const requests: Requests = { startedAt: Date.now(), endedAt: 0, answered: [], failed: 0 };
  const sent: Promise<unknown>[] = [];
  const send = (): unknown => {
    const at = Date.now();
    sent.push(ask().then((isAnswered) => (isAnswered ? requests.answered.push(at) : requests.failed++)));
    return pending('');
  };
  const result = await withEnd(undefined, (signal) => {
    waitFor('', send, { signal }, { intervalMs: ASK_EVERY }).catch(() => undefined);
    return work();
  });
  requests.endedAt = Date.now();
  await Promise.all(sent);
  return [result, requests];
}

export function describeRequests({ startedAt, endedAt, answered, failed }: Requests): string {
  const times = [...answered.toSorted((a, b) => a - b), endedAt];
  const gap = times.reduce((most, at, i) => Math.max(most, at - (times[i - 1] ?? startedAt)), 0);
  return `The longest gap between answers through a load balancer was ${formatDuration(gap)}, and ${failed} of ${count(answered.length + failed, 'request')} failed`;
}
