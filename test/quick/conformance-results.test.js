import { expect, test } from '@jest/globals';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import tar from 'tar-stream';
import { InputError } from '../../src/base/errors.js';
import { readResultsFile } from '../../src/phases/conformance/results-file.js';
import { judge } from '../../src/phases/conformance/verdict.js';
import { cli, temporaryFolder } from '../support/processes.js';

const JUNIT = 'plugins/e2e/results/global/junit_01.xml';
const testCase = (name, status, inner = '') =>
  `<testcase name="${name}" status="${status}">${inner}</testcase>`;
const SET_UP = ['[SynchronizedBeforeSuite]', '[ReportAfterSuite] report', '[DeferCleanup (Suite)]']
  .map((name) => testCase(name, 'passed'))
  .join('');
const PASS = testCase('[It] passes', 'passed');
const SKIP = testCase('[It] waits', 'skipped', '<skipped message="skipped"></skipped>');
const failure = (name, text) =>
  testCase(`[It] ${name}`, 'failed', `<failure message="">[FAILED] ${text}</failure>`);
const property = (name, value) => `<properties><property name="${name}" value="${value}"/></properties>`;
const suite = (...cases) =>
  `<?xml version="1.0"?>\n<testsuites><testsuite>${SET_UP}${cases.join('')}</testsuite></testsuites>`;

function file(content) {
  const path = join(temporaryFolder(), 'results');
  writeFileSync(path, content);
  return path;
}

async function tarball(...entries) {
  const pack = tar.pack();
  for (const [header, content = ''] of entries)
    pack.entry(typeof header === 'string' ? { name: header } : header, content);
  pack.finalize();
  return gzipSync(await buffer(pack));
}

const verdictOn = async (content) => judge(await readResultsFile(file(content)));

test('a Sonobuoy tarball is judged with no cluster, and a refused one is bad input', async () => {
  const validate = async (...entries) =>
    cli(['validate', '--phases', 'conformance', '--conformance-results', file(await tarball(...entries))]);
  const [passed, failed, refused] = await Promise.all([
    validate(['podlogs/a.xml', 'not xml'], [JUNIT, suite(PASS, SKIP)]),
    validate([JUNIT, suite(PASS, failure('execs', 'No agent available'))]),
    validate([JUNIT, '<html/>']),
  ]);
  expect([passed.code, failed.code, refused.code]).toEqual([0, 1, 2]);
  expect(passed.stdout).toBe('passed  conformance: 1 test passed, 0 failed, 1 skipped\nresult: passed\n');
  expect(failed.stdout).toContain("1 failure: the API server's tunnel to the nodes is down\n  execs");
});

test("Ginkgo 1's form, a byte-order mark and CRLF are read", async () => {
  const old =
    '\ufeff<testsuite>\r\n<testcase name="BeforeSuite"/><testcase name="a"/><testcase name="b"><skipped/></testcase></testsuite>';
  const [verdict] = await verdictsOn({ 'junit_01.xml': old, 'e2e.log': ending(1) });
  expect(verdict).toBe('1 test passed, 0 failed, 1 skipped');
});

test('failures are grouped by cause, the largest group first', async () => {
  const failures = [
    failure('odd', 'expected 200'),
    ...['web-1a', 'db-22'].map((pod) =>
      failure(pod, `pod "${pod}" in pods-${pod.length} never ran&#xA;In [It] at: ${pod}.go`),
    ),
    failure('logs', 'websocket.Dial wss://x: bad status'),
    failure('exec', 'no accept content type is set'),
    failure('attach', 'unable to upgrade connection'),
  ];
  await expect(verdictOn(suite(PASS, ...failures))).rejects.toThrow(
    /^1 test passed, 6 failed.*\n3 failures: connections to the API cannot be upgraded.*\n( {2}.*\n){3}2 failures: pod "…" in … never ran\n {2}web-1a\n {2}db-22\n1 failure: expected 200\n {2}odd$/,
  );
});

test.each([
  ['only set-up steps and skipped tests', suite(SKIP), 'No test ran'],
  [
    'a set-up step that failed',
    suite(PASS, testCase('[SynchronizedAfterSuite]', 'failed', '<failure>x</failure>')),
    '1 failed',
  ],
  ['a panic', suite(PASS, testCase('[It] a', 'panicked', '<error><![CDATA[nil map]]></error>')), 'nil map'],
  ['a status with no child', suite(PASS, testCase('[It] a', 'timedout')), 'timedout'],
  ['a suite that was interrupted', suite(property('SuiteSucceeded', 'false'), PASS), 'did not succeed'],
  ['a dry run', suite(property('DryRun', 'true'), PASS), 'a dry run'],
  [
    'failures that only the root counts',
    `<testsuites errors="3"><testsuite>${PASS}</testsuite></testsuites>`,
    'counts 3 failed',
  ],
  ['an error outside any test', suite(PASS, '<error message="no nodes"/>'), 'no nodes'],
  ['failures that are only counted', `<testsuite failures="2">${PASS}</testsuite>`, 'counts 2 failed'],
])('no pass: %s', (_name, xml, message) => expect(verdictOn(xml)).rejects.toThrow(message));

test("an error of Sonobuoy's plugin is a failure, and its pod is not quoted", async () => {
  const error = ['plugins/e2e/errors/global/error.json', '{"error":"timeout","pod":{"env":"planted"}}'];
  await expect(verdictOn(await tarball([JUNIT, suite(PASS)], error))).rejects.toThrow(
    /1 failure: timeout\n {2}Sonobuoy's e2e plugin$/,
  );
});

test("Sonobuoy's own verdict counts too", async () => {
  const saying = (status) =>
    tarball([JUNIT, suite(PASS)], ['plugins/e2e/sonobuoy_results.yaml', `name: e2e\nstatus: ${status}\n`]);
  expect(await verdictOn(await saying('passed'))).toContain('1 test passed');
  await expect(verdictOn(await saying('timeout'))).rejects.toThrow('own verdict is timeout');
});

/** Ginkgo 1 counts the tests that it began, and lists those that ended or were skipped. */
const ginkgo1 = (begun, passed = begun) =>
  `<testsuite tests="${begun}" failures="0">${'<testcase name="a"/>'.repeat(passed)}${'<testcase name="b"><skipped/></testcase>'.repeat(4)}</testsuite>`;
const ending = (passed, word = 'SUCCESS') =>
  `\nRan ${passed} of 9 Specs in 1.5 seconds\n${word}! -- ${passed} Passed | 0 Failed | 0 Pending | 4 Skipped\n`;
const PLAN = 'Will run 5 of 9 specs\n';
const PARALLEL = 'Will run 9 specs\n\nRunning in parallel across 2 nodes\n';

function folder(files) {
  const path = temporaryFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(path, name), content);
  return path;
}

/** The verdict on the first file alone, on their folder, and on a tarball of them. */
async function verdictsOn(files) {
  const path = folder(files);
  const packed = Object.entries(files).map(([name, content]) => [
    `plugins/e2e/results/global/${name}`,
    content,
  ]);
  const forms = [join(path, Object.keys(files)[0]), path, file(await tarball(...packed))];
  return Promise.all(
    forms.map((form) =>
      readResultsFile(form)
        .then(judge)
        .catch(({ message }) => message),
    ),
  );
}

test.each([
  ['interrupted in a test', ginkgo1(3, 2), undefined, 'cut short: the JUnit file counts 1 test'],
  ['interrupted between tests', ginkgo1(2), PLAN + ending(2, 'FAIL'), 'failed or was interrupted'],
  ['with no log', ginkgo1(2), undefined, 'does not say whether the run reached its end'],
  ['with the log of another program', ginkgo1(2), 'time=1 level=info\n', 'does not say whether'],
  ['killed', ginkgo1(2), `${PLAN}SS•S•`, 'cut short: e2e.log planned 5'],
  [
    'killed, with colours and CRLF',
    ginkgo1(2),
    'Will run \x1b[1m5\x1b[0m of \x1b[1m9\x1b[0m specs\r\n',
    'planned 5',
  ],
  ['killed, in UTF-16', ginkgo1(2), Buffer.from(`\ufeff${PLAN}`, 'utf16le'), 'planned 5'],
  ['with fewer results than its log', suite(PASS), PLAN + ending(5), 'counts 5 that passed'],
  ['the first of two shards', ginkgo1(2), PARALLEL + ending(5), '1 shard of at least 2'],
  ['a streamed shard', ginkgo1(2), `[1] Parallel test node 1/3.\n${ending(2)}`, '1 shard of at least 3'],
])('no pass: a run %s', async (_name, junit, log, why) =>
  expect(await verdictsOn({ 'junit_01.xml': junit, ...(log && { 'e2e.log': log }) })).toEqual(
    Array(3).fill(expect.stringContaining(why)),
  ),
);

test.each([
  ['whole', 5, PLAN + ending(5)],
  ['in which a test skipped itself', 3, PLAN + ending(3)],
  ['whose log was copied early', 5, PLAN],
  ['that followed a failed one', 5, `${PLAN}${ending(1, 'FAIL')}Test Suite Failed\n${PLAN}${ending(5)}`],
])('a pass: a run %s', async (_name, passed, log) =>
  expect(await verdictsOn({ 'junit_01.xml': ginkgo1(passed), 'e2e.log': log })).toEqual(
    Array(3).fill(`${passed} tests passed, 0 failed, 4 skipped`),
  ),
);

test('shards pass only all together', async () => {
  const [one, all] = [
    expect.stringContaining('1 shard of at least 2'),
    '5 tests passed, 0 failed, 8 skipped',
  ];
  const shards = { 'junit_01.xml': ginkgo1(2), 'junit_02.xml': ginkgo1(3) };
  const unknown = expect.stringContaining('does not say whether');
  expect(await verdictsOn(shards)).toEqual([one, unknown, unknown]);
  expect(await verdictsOn({ ...shards, 'e2e.log': PARALLEL + ending(5) })).toEqual([one, all, all]);
  expect(await verdictsOn({ 'junit_02.xml': ginkgo1(3) })).toEqual([one, one, one]);
});

test('a tarball that was packed again on macOS is read', async () => {
  const attributes = Buffer.from('0005160700020000', 'hex');
  const packed = await tarball(
    ['./run/plugins/e2e/results/global/._junit_01.xml', attributes],
    [`./run/${JUNIT}`, suite(PASS)],
    ['./run/plugins/e2e/errors/.DS_Store', attributes],
  );
  expect(await verdictOn(packed)).toBe('1 test passed, 0 failed, 0 skipped');
  const flat = await tarball(['plugins/e2e/results/global/._junit_01.xml', attributes], [JUNIT, suite(PASS)]);
  expect(await verdictOn(flat)).toBe('1 test passed, 0 failed, 0 skipped');
});

test.each([
  ['UTF-16LE', (bytes) => bytes],
  ['UTF-16BE', (bytes) => bytes.swap16()],
])('a JUnit file and its log are read in %s', async (_name, ordered) => {
  const saved = (text) => ordered(Buffer.from(`\ufeff${text}`, 'utf16le'));
  expect(await verdictsOn({ 'junit_01.xml': saved(ginkgo1(2)), 'e2e.log': saved(PLAN) })).toEqual(
    Array(3).fill(expect.stringContaining('planned 5')),
  );
});

/** A header that announces more than follows it. */
async function announcing(name, size) {
  const pack = tar.pack();
  pack
    .on('error', () => {})
    .entry({ name, size })
    .on('error', () => {});
  for await (const header of pack) return gzipSync(header);
}

test.each([
  ['an empty file', () => '', 'must contain a root element'],
  ['a file that is cut short', () => suite(PASS).slice(0, -13), 'at line 2, unclosed tag'],
  ['another kind of XML', () => '<html/>', 'no JUnit file'],
  ['an entity bomb', () => '<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>', 'no document type'],
  ['deep nesting', () => '<testsuite>'.repeat(1e6), 'nested more than 20 deep'],
  ['a tarball with no results', () => tarball(['meta/run.log']), 'no JUnit file under'],
  [
    'a tarball that is cut short',
    async () => (await tarball([JUNIT, suite(PASS)])).subarray(0, -12),
    'unexpected end',
  ],
  [
    'a plain tar that lacks its end',
    async () => gunzipSync(await tarball([JUNIT, suite(PASS)])).subarray(0, -1024),
    'cut short',
  ],
  ['a tarball that unpacks to 2 GiB', () => announcing('podlogs/a', 2 ** 31), 'larger than 1024 MiB'],
  ['a large log in a tarball', () => announcing('e2e.log', 2 ** 29), 'larger than 256 MiB'],
  ['a large JUnit file in a tarball', () => announcing(JUNIT, 2 ** 27), 'larger than 64 MiB'],
])('refused: %s', async (_name, content, message) => {
  const error = await readResultsFile(file(await content())).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(message);
});

test('a large JUnit file is refused unread', async () => {
  const path = file('<testsuite>');
  truncateSync(path, 2 ** 27);
  await expect(readResultsFile(path)).rejects.toThrow('larger than 64 MiB');
});
