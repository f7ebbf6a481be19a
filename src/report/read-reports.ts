import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { systemCodeOf } from '../base/errors.js';
import { diagnosisSchema } from './diagnosis.js';
import { stepSchema } from './events.js';
import { keptSchema } from './kept.js';
import { SCHEMA_VERSION } from './report-file.js';

const LARGEST_REPORT = 64 * 1024 * 1024;

const items = z.array(z.object({ kind: z.string(), id: z.string(), why: z.string().optional() }));
const sweep = z.object({
  selector: z.string(),
  deleted: items,
  remaining: items,
  kept: items,
  problems: z.array(z.string()),
  covered: z.object({ gaps: z.array(z.string()) }).optional(),
});

export const commandSchema = z.object({
  command: z.string(),
  result: z.enum(['passed', 'failed']),
  startedAt: z.string(),
  error: z.string().optional(),
  steps: z.array(stepSchema),
  diagnoses: z.array(diagnosisSchema).default([]),
  kept: z.array(keptSchema).optional(),
  // `cleanup` has the result of its sweep at the top, and `run` one level down.
  data: z
    .union([sweep, z.object({ cleanup: sweep }).transform(({ cleanup }) => cleanup)])
    .optional()
    .catch(undefined),
});

export type ReadCommand = z.infer<typeof commandSchema>;

const report = z.object({ schemaVersion: z.literal(SCHEMA_VERSION), commands: z.array(commandSchema) });

/**
 * The commands of every report in a folder, oldest first. A pull request's code could have written
 * the files, so nothing in them is trusted. One that cannot be read counts as a failure.
 */
export async function readReports(folder: string, { recursive = true } = {}): Promise<ReadCommand[]> {
  const paths = await readdir(folder, { recursive }).catch((error: unknown) => {
    if (systemCodeOf(error) === 'ENOENT') return [];
    throw error;
  });
  const commands: ReadCommand[] = [];
  for (const path of paths.filter((candidate) => basename(candidate) === 'report.json')) {
    try {
      if ((await stat(join(folder, path))).size > LARGEST_REPORT) throw new Error('too large');
      commands.push(...report.parse(JSON.parse(await readFile(join(folder, path), 'utf8'))).commands);
    } catch {
      commands.push({
        command: 'report',
        result: 'failed',
        startedAt: '',
        error: `${path} cannot be read as a report`,
        steps: [],
        diagnoses: [],
      });
    }
  }
  return commands.sort((a, b) => a.startedAt.localeCompare(b.startedAt));
}
