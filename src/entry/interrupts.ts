import { setMaxListeners } from 'node:events';
import { SECOND } from '../base/duration.js';
import { Interruption } from '../base/errors.js';

/** A runner sends SIGINT, then SIGTERM after 7.5 seconds. */
const TIME_TO_STOP = 6 * SECOND;
/** npm and the sandbox pass on a Ctrl-C that the terminal has already delivered. */
const SAME_INTERRUPT_WITHIN = SECOND;

/** The first interrupt aborts `signal`, and the second `finalSignal`. Whatever still runs soon after is cut off. */
export function listenForInterrupts(outlastsInterrupt: boolean): {
  signal: AbortSignal;
  finalSignal: AbortSignal;
} {
  const [first, second] = [new AbortController(), new AbortController()];
  setMaxListeners(0, first.signal, second.signal);
  let firstAt: number | undefined;

  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      const reason = new Interruption(`cancelled by ${name}`);
      firstAt ??= Date.now();
      first.abort(reason);
      if (outlastsInterrupt && Date.now() - firstAt < SAME_INTERRUPT_WITHIN) return;
      second.abort(reason);
      setTimeout(() => process.exit(1), TIME_TO_STOP).unref();
    });
  }
  return { signal: first.signal, finalSignal: second.signal };
}
