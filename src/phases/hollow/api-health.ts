import { SECOND } from '../../base/duration.js';
import { messageOf } from '../../base/errors.js';
import { withDeadline } from '../../base/wait.js';
import type { Kube } from '../../kube/client.js';
import { NAMESPACES } from '../../kube/objects.js';

const SLOWEST = 10 * SECOND;
const MOST_FAILURES_IN_A_ROW = 3;

/** Times the API server, and judges its health. */
export class ApiHealth {
  private latencies: number[] = [];
  private failures = 0;

  constructor(
    private readonly kube: Kube,
    private readonly namespace: string,
  ) {}

  /** Times a read that goes to etcd. It throws once the API has failed several samples in a row. */
  async sample(signal: AbortSignal): Promise<void> {
    try {
      await withDeadline(signal, SLOWEST, async (call) => {
        const kube = this.kube.with({ signal: call, patienceMs: 0 });
        const started = performance.now();
        await kube.get(NAMESPACES, { name: this.namespace });
        this.latencies.push(performance.now() - started);
        await kube.text({ path: '/readyz' });
      });
      this.failures = 0;
    } catch (error) {
      signal.throwIfAborted();
      if (++this.failures >= MOST_FAILURES_IN_A_ROW) throw new Error(messageOf(error), { cause: error });
    }
  }

  /** The percentiles since the last call. */
  takePercentiles(): string {
    const sorted = this.latencies.splice(0).sort((a, b) => a - b);
    const at = (percent: number): string =>
      (sorted[Math.ceil((sorted.length * percent) / 100) - 1] ?? NaN).toFixed(1);
    return `p50 ${at(50)} ms, p90 ${at(90)} ms, p99 ${at(99)} ms of ${sorted.length} reads`;
  }
}
