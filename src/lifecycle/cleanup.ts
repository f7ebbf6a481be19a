import { cleanAccount, type CleanupClients, type CleanupOptions } from '../cleanup/cleanup.js';
import type { CleanupResult } from '../cleanup/outcome.js';
import { PROVISIONERS } from '../provisioners/index.js';
import type { Context } from '../report/events.js';

/** A cleanup that first stops every provisioner's controllers. */
export const cleanup = (
  options: CleanupOptions,
  clients: Omit<CleanupClients, 'provisioners'>,
  context: Context,
): Promise<CleanupResult> => cleanAccount(options, { ...clients, provisioners: PROVISIONERS }, context);
