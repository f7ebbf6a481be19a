import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { actionsReporter } from '../../src/report/actions-log.js';
import { check } from '../../src/report/events.js';
import { addToReport } from '../../src/report/report-file.js';
import { terminalReporter } from '../../src/report/terminal.js';
import { inert, inertJson } from '../../src/report/text.js';
import { cli, temporaryFolder } from '../support/processes.js';

const signal = new AbortController().signal;

/** As the runner decides it. */
const isCommand = (line) => /^[\s\u0085]*::/.test(line) || line.includes('##[');

test('no text becomes a runner command or a terminal escape', () => {
  const pieces = fc.constantFrom(
    ':',
    '::',
    '#',
    '##[',
    '[',
    ' ',
    '\t',
    '\n',
    '\r',
    '\u0085',
    '\u00a0',
    '\u0000',
    '\u001b',
    '\u001b[31m',
    '\u009b',
    'error',
  );
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
      const text = parts.join('');
      expect(
        [inert(text), inertJson(text)].flatMap((safe) => safe.split(/[\r\n]/)).filter(isCommand),
      ).toEqual([]);
      expect(inert(text)).not.toMatch(/[^\P{Cc}\n\t]/u);
      expect(JSON.parse(inertJson(text))).toBe(text);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test('phases that run side by side each get a whole group in an Actions log', async () => {
  let log = '';
  const context = { signal, report: actionsReporter((text) => (log += text)) };
  let finishFirst;
  const first = check(context, { name: 'ccm' }, async ({ info }) => {
    info('one');
    await new Promise((resolve) => (finishFirst = resolve));
    info('three');
    return 'fine';
  });
  await check(context, { name: 'csi' }, async ({ info, hide }) => {
    hide('a-secret');
    info('two');
    throw new Error('100% broken\n::notice::x');
  });
  expect(log).toBe('::group::ccm\none\n::add-mask::a-secret\n');
  finishFirst();
  await first;
  expect(
    log
      .replace(/ (in|after) [\d.]+s/g, '')
      .split('\n')
      .slice(3),
  ).toEqual([
    'three',
    '::endgroup::',
    'ccm: passed: fine',
    '::group::csi',
    'two',
    '::endgroup::',
    '::error::csi: failed: 100%25 broken%0A: :notice::x',
    '',
  ]);
});

test('a terminal shows what a step waits for on a line that it then replaces', async () => {
  const screen = Object.assign(new PassThrough(), {
    isTTY: true,
    columns: 80,
    rows: 24,
    hasColors: () => false,
  });
  const context = { signal, report: terminalReporter(screen).report };
  await check(context, { name: 'ready' }, async ({ waiting }) => {
    waiting('the nodes: 1 of 2');
    expect(stripVTControlCharacters(screen.read().toString())).toContain('waiting for the nodes: 1 of 2');
    return '2 nodes Ready';
  });
  const rest = screen.read().toString();
  expect(rest).toContain('\u001b[2K');
  expect(stripVTControlCharacters(rest)).toMatch(/^✔ ready passed in [\d.]+s: 2 nodes Ready\n$/);
});

test('report.json keeps what is there, and is never written over when it cannot be read', async () => {
  const folder = temporaryFolder();
  const path = join(folder, 'report.json');
  const earlier = { schemaVersion: 1, later: true, commands: [{ command: 'provision', unknown: [1] }] };
  writeFileSync(path, JSON.stringify(earlier));
  await addToReport(folder, { command: 'validate' });
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual({
    ...earlier,
    commands: [...earlier.commands, { command: 'validate' }],
  });

  writeFileSync(path, '{"mine": 1}');
  await expect(addToReport(folder, { command: 'validate' })).rejects.toThrow('left as it is');
  expect(readFileSync(path, 'utf8')).toBe('{"mine": 1}');
});

test("the user's tests are not blamed when the cluster cannot be read", async () => {
  const kubeconfig = join(temporaryFolder(), 'kubeconfig');
  const clusters = [{ name: 'a', cluster: { server: 'https://127.0.0.1:9' } }];
  const contexts = [{ name: 'a', context: { cluster: 'a', user: 'a' } }];
  writeFileSync(kubeconfig, JSON.stringify({ clusters, contexts, users: [], 'current-context': 'a' }));
  const { stdout } = await cli(['test', '--json', '--kubeconfig', kubeconfig, '--command', 'exit 1']);
  expect(JSON.parse(stdout).diagnoses).toMatchObject([{ blame: 'infrastructure' }]);
});

test("a value that the user's tests mask is hidden from the log and the report", async () => {
  const folder = temporaryFolder();
  const ran = await cli(
    ['test', '--report-dir', folder, '--command', 'echo "::add-mask::$TOKEN"; echo "using $TOKEN"; exit 1'],
    { env: { TOKEN: 'planted-token' } },
  );
  expect(ran.stderr).toContain('using ***');
  expect(ran.all + readFileSync(join(folder, 'report.json'), 'utf8')).not.toContain('planted-token');
});
