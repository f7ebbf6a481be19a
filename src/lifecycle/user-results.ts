import { createReadStream } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { relative } from 'node:path';
import { glob } from 'tinyglobby';
import { messageOf } from '../base/errors.js';
import { withHome } from '../base/text-file.js';
import { noResults, readJunit, type Results } from '../phases/conformance/junit.js';

/** The XML files among the user's results, each with the time at which it was last written. */
export type ResultFiles = Map<string, number>;

export async function listResults(patterns: string[]): Promise<ResultFiles> {
  const paths = await glob(patterns.map(withHome), { absolute: true });
  const files = paths.filter((path) => /\.xml$/i.test(path)).sort();
  return new Map(await Promise.all(files.map(async (path) => [path, (await stat(path)).mtimeMs] as const)));
}

/** Coverage reports are XML too. */
async function isJunit(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read().finally(() => file.close());
  return /<testsuites?[\s/>]/.test(buffer.toString('utf8', 0, bytesRead));
}

/** What the JUnit files say that have been written since `before`. Undefined: there is none. */
export async function readResults(patterns: string[], before: ResultFiles): Promise<Results | undefined> {
  let results: Results | undefined;
  for (const [path, writtenAt] of await listResults(patterns)) {
    if (before.get(path) === writtenAt || !(await isJunit(path))) continue;
    const { failures } = (results ??= noResults());
    await readJunit(createReadStream(path), results).catch((error: unknown) =>
      failures.push({ name: relative('.', path), message: `it cannot be read: ${messageOf(error)}` }),
    );
  }
  return results;
}
