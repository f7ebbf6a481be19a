import { expect, test } from '@jest/globals';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writePrivateFile } from '../../src/base/folders.js';
import { Kube } from '../../src/kube/client.js';
import { loadKubeconfig } from '../../src/kube/kubeconfig.js';
import { serve } from '../support/github.js';
import { BUILD } from '../support/paths.js';
import { start, temporaryFolder } from '../support/processes.js';

test('a private file that cannot be put in place leaves no draft', async () => {
  const folder = temporaryFolder();
  mkdirSync(join(folder, 'kubeconfig'));
  await expect(writePrivateFile(join(folder, 'kubeconfig'), 'key')).rejects.toThrow('EISDIR');
  expect(readdirSync(folder)).toEqual(['kubeconfig']);
});

test('a report that does not fit on the disk leaves the earlier one, and no draft', async () => {
  const [folder, results] = [temporaryFolder(), join(temporaryFolder(), 'junit.xml')];
  writeFileSync(results, '<testsuites><testsuite><testcase name="one"/></testsuite></testsuites>');
  const earlier = JSON.stringify({ schemaVersion: 1, commands: [], padding: 'x'.repeat(5000) });
  writeFileSync(join(folder, 'report.json'), earlier);
  const flags = ['--phases', 'conformance', '--conformance-results', results, '--report-dir', folder];
  const command = [process.execPath, join(BUILD, 'cli.mjs'), 'validate', ...flags];
  const ran = await start('sh', ['-c', 'ulimit -f 1; exec "$@"', 'sh', ...command]).ended;
  expect(ran.all).toContain('No report was written: EFBIG');
  expect(readdirSync(folder)).toEqual(['report.json']);
  expect(readFileSync(join(folder, 'report.json'), 'utf8')).toBe(earlier);
});

function kubeAt(server, cluster = {}) {
  const path = join(temporaryFolder(), 'kubeconfig');
  const config = {
    clusters: [{ name: 'c', cluster: { server, ...cluster } }],
    users: [{ name: 'c', user: { token: 'planted-token' } }],
    contexts: [{ name: 'c', context: { cluster: 'c', user: 'c' } }],
    'current-context': 'c',
  };
  writeFileSync(path, JSON.stringify(config));
  const settings = { signal: new AbortController().signal, patienceMs: 0 };
  return Kube.connect(
    loadKubeconfig(path, () => {}),
    settings,
  );
}

test.each([
  ['http://', {}, undefined],
  ['', {}, undefined],
  ['http://', { 'insecure-skip-tls-verify': true }, 'Bearer planted-token'],
])('a server at "%s" with %j is asked, with the credentials %s', async (scheme, cluster, sent) => {
  const server = await serve(() => [200, 'ok']);
  try {
    expect(await kubeAt(server.url.replace('http://', scheme), cluster).text({ path: '/readyz' })).toBe('ok');
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([sent]);
  } finally {
    server.close();
  }
});

test('a denial over http:// says that no credentials were sent', async () => {
  const server = await serve(() => [401, { kind: 'Status', message: 'Unauthorized' }]);
  try {
    await expect(kubeAt(server.url).text({ path: '/api' })).rejects.toThrow(/Unauthorized.*http:\/\//);
  } finally {
    server.close();
  }
});

test.each(['ftp://127.0.0.1:9', 'https://'])('the server %s is refused by name', (server) => {
  expect(() => kubeAt(server)).toThrow(/server .* is not an http:\/\/ or https:\/\/ address/);
});
