import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { systemCodeOf } from '../base/errors.js';
import { replaceFile } from '../base/folders.js';
import type { Diagnosis } from './diagnosis.js';
import type { StepResult } from './events.js';
import type { Kept } from './kept.js';

export const SCHEMA_VERSION = 1;

export interface CommandReport {
  command: string;
  result: 'passed' | 'failed';
  startedAt: string;
  durationMs: number;
  /** What stopped the command, if it did not reach a result of its own. */
  error?: string;
  steps: StepResult[];
  diagnoses: Diagnosis[];
  kept?: Kept[];
  /** What `--json` prints. */
  data?: object;
}

/** Loose, so that whatever another release wrote is written back whole. */
const stored = z.looseObject({
  schemaVersion: z.literal(SCHEMA_VERSION),
  commands: z.array(z.looseObject({})),
});

/** Adds a command to `report.json`, which the commands of one job share, in place of its own earlier draft. */
export async function addToReport(folder: string, entry: CommandReport): Promise<void> {
  await mkdir(folder, { recursive: true });
  const path = join(folder, 'report.json');
  const report = await readReport(path);
  const others = report.commands.filter(
    ({ command, startedAt }) => command !== entry.command || startedAt !== entry.startedAt,
  );
  await replaceFile(path, `${JSON.stringify({ ...report, commands: [...others, entry] }, null, 2)}\n`);
}

async function readReport(path: string): Promise<z.infer<typeof stored>> {
  try {
    return stored.parse(JSON.parse(await readFile(path, 'utf8')));
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT') return { schemaVersion: SCHEMA_VERSION, commands: [] };
    throw new Error(`${path} is not a report of schema version ${SCHEMA_VERSION}, so it is left as it is.`, {
      cause: error,
    });
  }
}
