import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bundle } from '../../scripts/bundle.js';
import { BUILD } from './paths.js';

export default async function setUp() {
  process.env.TEST_TEMPORARY_FOLDER = mkdtempSync(join(tmpdir(), 'e2e-test-'));
  await bundle(BUILD);
}
