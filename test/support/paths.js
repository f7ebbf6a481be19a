import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = join(dirname(fileURLToPath(import.meta.url)), '..', '..');

/** A fresh build of the source, so that no test runs a stale `dist/`. */
export const BUILD = join(ROOT, '.build', 'dist');
