import { MINUTE } from '../base/duration.js';

export const DEFAULT_CLEANUP_TIMEOUT = 15 * MINUTE;
export const DEFAULT_MAX_VPCS = 10;
