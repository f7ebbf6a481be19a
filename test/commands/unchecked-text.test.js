import { expect, test } from '@jest/globals';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serve } from '../support/github.js';
import { cli, temporaryFolder } from '../support/processes.js';

const PASSWORD = `planted-"pass'word`;
const quote = (where) => `${where} says:  bad\tlogin\n  with ${PASSWORD}`;
const DENIED = [403, { kind: 'Status', message: 'forbidden' }];
const never = () => new Promise(() => {});

const metadata = { name: 'one', namespace: 'kube-system' };
const conditions = (where) => [{ type: 'Ready', status: 'False', reason: 'Unwell', message: quote(where) }];
const involvedObject = { kind: 'Pod', name: 'one' };
const OBJECTS = {
  Namespace: [{ metadata: { name: 'default' } }, { metadata: { name: 'kube-system' } }],
  Node: [{ metadata: { name: 'node' }, status: { conditions: conditions('the node') } }],
  Event: [{ metadata, involvedObject, type: 'Warning', reason: 'BadLogin', message: quote('the event') }],
  Pod: [
    {
      metadata,
      spec: { containers: [{ name: 'main' }] },
      status: { phase: 'Running', message: quote('the pod'), conditions: conditions('the pod') },
    },
  ],
  Secret: [],
};

/** A cluster that quotes a Secret of `default` in every way, and whose only node is never Ready. */
async function validate(fault) {
  const plural = (kind) => `${kind.toLowerCase()}s`;
  const server = await serve(({ url }) => {
    const { pathname: path, searchParams } = new URL(url, 'http://cluster');
    if (searchParams.has('watch')) return never();
    if (path === '/api') return [200, { kind: 'APIVersions' }];
    if (path.endsWith('/log')) return [200, quote('the log')];
    const resources = Object.keys(OBJECTS).map((kind) => ({ kind, name: plural(kind), namespaced: true }));
    if (path === '/api/v1') return [200, { kind: 'APIResourceList', resources }];
    const kind = Object.keys(OBJECTS).find((candidate) => path.endsWith(`/${plural(candidate)}`));
    const items = path.endsWith('/default/secrets')
      ? [{ metadata, data: { key: btoa(PASSWORD) } }]
      : OBJECTS[kind];
    return fault(path) ?? (kind && [200, { kind: `${kind}List`, metadata: {}, items }]);
  });
  const [folder, kubeconfig] = [temporaryFolder(), join(temporaryFolder(), 'kubeconfig')];
  const config = {
    clusters: [{ name: 'c', cluster: { server: server.url } }],
    contexts: [{ name: 'c', context: { cluster: 'c' } }],
    'current-context': 'c',
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  const flags = ['--kubeconfig', kubeconfig, '--phases', 'ready', '--timeout', '8s', '--report-dir', folder];
  const ran = await cli(['validate', ...flags]).finally(server.close);
  expect(ran).toExitWith(1);
  const paths = readdirSync(folder, { recursive: true }).filter((path) => path.includes('.'));
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
  const output = { ...files, log: ran.all };
  expect(Object.keys(output).filter((name) => output[name].includes('planted'))).toEqual([]);
  return output;
}

test.concurrent('with the Secrets read, everything is quoted but for the password', async () => {
  const output = await validate(() => undefined);
  expect(output.log).toContain('the node says: bad login with ***');
  expect(output['cluster/events.txt']).toContain('the event says');
  expect(output['cluster/workloads.yaml']).toContain('the pod says');
  expect(output['cluster/logs/kube-system_one_main.log']).toContain('the log says');
  expect(Object.values(output).join()).not.toContain('left out');
});

test.concurrent.each([
  ['no Secrets may be listed', (path) => (path.endsWith('/secrets') ? DENIED : undefined)],
  ["one namespace's may not be", (path) => (path.endsWith('/default/secrets') ? DENIED : undefined)],
  ['the namespaces may not be', (path) => (path.endsWith('/namespaces') ? DENIED : undefined)],
  ['their listing fails', (path) => (path.endsWith('/secrets') ? [500, 'broken'] : undefined)],
  ['their listing never ends', (path) => (path.endsWith('/secrets') ? never() : undefined)],
])('when %s, no message or log is quoted, and the report says so', async (name, fault) => {
  const output = await validate(fault);
  expect(Object.keys(output).filter((file) => output[file].includes(' says'))).toEqual([]);
  for (const file of ['log', 'report.json', 'summary.md', 'junit.xml'])
    expect(output[file]).toContain('left out');
  if (!name.includes('never'))
    expect(output['cluster/events.txt']).toMatch(/left out[^]*Warning BadLogin Pod kube-system\/one/);
});
