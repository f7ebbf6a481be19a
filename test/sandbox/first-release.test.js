import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { BUILD, ROOT } from '../support/paths.js';
import { start } from '../support/processes.js';
import { openSandbox } from '../support/sandbox.js';

const FOLDER = join(ROOT, 'test/support/first-release');
const read = (...path) => parse(readFileSync(join(...path), 'utf8'));

test.each(Object.entries(read(FOLDER, 'interface.yml')))('%s offers all that it did', (path, released) => {
  const file = read(ROOT, path);
  const offered = file.on?.workflow_call ?? file;
  for (const [part, entries] of Object.entries(released)) {
    const today = Object.entries(offered[part]).map(([name, { type, required, default: value }]) => [
      name,
      [type, required && 'required', value].filter((word) => word !== undefined).join(' '),
    ]);
    expect(Object.fromEntries(today)).toMatchObject(entries);
  }
});

test("a program that was written for the first release's library still runs", async () => {
  const box = await openSandbox(['--nodes', 'simulated']);
  const program = [join(FOLDER, 'program.cjs'), join(BUILD, 'library.cjs')];
  const ran = await start(process.execPath, program, { env: box.env }).ended.finally(() => box.close());
  expect(ran).toExitWith(0);
  expect(JSON.parse(ran.stdout)).toEqual({
    name: 'e2e-77-1-standalone',
    validated: ['passed', 'ready', 'passed'],
    refused: 2,
    cleaned: ['planned', 'clean', true],
    wasHeard: true,
  });
});
