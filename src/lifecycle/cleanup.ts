import { cleanAccount, type CleanupClients, type CleanupOptions } from '../cleanup/cleanup.js';
import type { CleanupResult } from '../cleanup/outcome.js';
import { CONTROLLERS } from '../provisioners/index.js';
import { step, type Context } from '../report/events.js';

/** A cleanup that first stops every provisioner's controllers. */
export const cleanup = (
  options: CleanupOptions,
  clients: Omit<CleanupClients, 'provisioners'>,
  context: Context,
): Promise<CleanupResult> => cleanAccount(options, { ...clients, provisioners: CONTROLLERS }, context);

/**
 * Stops the controllers on this machine that run the selected clusters, and returns what went wrong.
 * It needs nothing of AWS, so it works when the credentials have expired.
 */
export const stopKind = (
  isSelected: (cluster: string) => boolean,
  context: Context,
  beforeStop?: CleanupClients['beforeStop'],
): Promise<string[]> =>
  step(
    context,
    { name: 'stop kind' },
    async (running) => {
      await beforeStop?.(isSelected, running);
      const problems: string[] = [];
      for (const one of CONTROLLERS) problems.push(...((await one.stopLocal?.(isSelected, running)) ?? []));
      return problems;
    },
    (problems) => [problems.length > 0 ? 'failed' : 'passed', problems.join('; ')],
  );
