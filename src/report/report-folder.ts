import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { replaceFile } from '../base/folders.js';
import { junitOf } from './junit.js';
import { commandSchema, readReports } from './read-reports.js';
import { addToReport, type CommandReport } from './report-file.js';
import { summaryOf } from './summary.js';

/** Adds a command to `report.json`, and renders all of that anew as JUnit and Markdown. */
export async function writeReports(folder: string, entry: CommandReport): Promise<void> {
  await addToReport(folder, entry);
  const commands = await readReports(folder, { recursive: false });
  await replaceFile(join(folder, 'junit.xml'), junitOf(commands));
  await replaceFile(join(folder, 'summary.md'), `${summaryOf(commands)}\n`);
}

export const summaryOfOne = (entry: CommandReport): string => summaryOf([commandSchema.parse(entry)]);

/** Writes a file below the folder. Its path comes from a cluster, and so is kept from leading anywhere else. */
export async function attachFile(folder: string, path: string, text: string): Promise<void> {
  const safe = join(
    folder,
    ...path.split('/').map((part) => part.replace(/[^\w.-]|^\.+/g, '_').slice(0, 200)),
  );
  await mkdir(dirname(safe), { recursive: true });
  await replaceFile(safe, text);
}
