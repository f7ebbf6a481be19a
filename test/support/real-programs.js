import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { testUnless } from './sandbox.js';
import { hasTemplates } from './upstream-templates.js';

/** A folder for `sandbox --controllers`, which this repository does not carry. */
export const REAL = process.env.REAL_CONTROLLERS;

export function whyNotWith(...names) {
  const missing = names.filter((name) => !REAL || !existsSync(join(REAL, name)));
  if (missing.length > 0) return `REAL_CONTROLLERS names no folder with ${missing.join(' and ')}`;
  if (process.getuid?.() !== 0) return 'their network namespace needs root on Linux';
  return hasTemplates ? undefined : "UPSTREAM_TEMPLATES names no folder of upstream's templates";
}

export const testWith = (...names) => testUnless(whyNotWith(...names));
