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
    validate(['../junit.xml', suite(PASS)]),
  ]);
  expect([passed.code, failed.code, refused.code]).toEqual([0, 1, 2]);
  expect(passed.stdout).toBe('passed  conformance: 1 test passed, 0 failed, 1 skipped\nresult: passed\n');
  expect(failed.stdout).toContain("1 failure: the API server's tunnel to the nodes is down\n  execs");
});

test("Ginkgo 1's form, a byte-order mark and CRLF are read", async () => {
  const old =
    '\ufeff<testsuite>\r\n<testcase name="BeforeSuite"/><testcase name="a"/><testcase name="b"><skipped/></testcase></testsuite>';
  expect(await verdictOn(old)).toBe('1 test passed, 0 failed, 1 skipped');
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

/** A header that announces more than follows it. */
async function announcing(name, size) {
  const pack = tar.pack();
  pack
    .on('error', () => {})
    .entry({ name, size })
    .on('error', () => {});
  for await (const header of pack) return gzipSync(header);
}

const withJunit = (header) => () => tarball([JUNIT, suite(PASS)], [header]);

test.each([
  ['an empty file', () => '', 'must contain a root element'],
  ['a file that is cut short', () => suite(PASS).slice(0, -13), 'at line 2, unclosed tag'],
  ['another kind of XML', () => '<html/>', 'no JUnit file'],
  ['an entity bomb', () => '<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>', 'no document type'],
  ['deep nesting', () => '<testsuite>'.repeat(1e6), 'nested more than 20 deep'],
  ['a path that climbs out', withJunit('plugins/../../x'), 'leads outside'],
  ['an absolute path', withJunit('/etc/x'), 'leads outside'],
  ['a path with backslashes', withJunit('..\\x'), 'leads outside'],
  [
    'a link that leads out',
    withJunit({ name: 'a/b', type: 'symlink', linkname: '../../x' }),
    'leads outside',
  ],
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
