import { afterAll, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { proxyFor } from '../../src/base/proxy.js';
import { listen } from '../../sandbox/daemon.js';
import { ROOT } from '../support/paths.js';
import { start, temporaryFolder } from '../support/processes.js';
import { startProxies, whyNoProxies } from '../support/proxies.js';
import { testUnless } from '../support/sandbox.js';

test.each([
  ['example.com', ['example.com', 'a.b.example.com', 'EXAMPLE.com.'], ['badexample.com', 'example.com.org']],
  ['.example.com', ['example.com', 'a.example.com'], ['badexample.com']],
  ['other.org , *.Example.com', ['a.example.com', 'other.org'], ['org']],
  ['example.com:6443', ['example.com:6443'], ['example.com']],
  [
    '10.0.0.0/8,fd00::/8,::1,0.1',
    ['10.2.3.4', '[fd00::5]', '[::1]:6443'],
    ['11.0.0.1', '[::2]', 'example.com'],
  ],
  ['a.test,*', ['example.com'], []],
  [',.,/,10.0.0.0/99', [], ['example.com', '10.0.0.1']],
])('NO_PROXY=%s', (NO_PROXY, direct, proxied) => {
  const env = { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY };
  for (const host of direct) expect([host, proxyFor(`https://${host}/`, env)]).toEqual([host, '']);
  for (const host of proxied)
    expect([host, proxyFor(`wss://${host}/`, env)]).toEqual([host, 'http://proxy.test:3128']);
});

const CLIENTS = ['aws', 'kube', 'websocket', 'github', 'download'];
let opening;

/** One TLS server for every client, under names that only the proxies and `resolving` know. */
const bed = () =>
  (opening ??= (async () => {
    const [key, cert] = ['key', 'crt'].map((name) => join(temporaryFolder(), name));
    const request =
      'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:*.cloud.test,DNS:*.cluster.test';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
    const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_request, response) =>
      response.writeHead(418).end('<ErrorResponse><Error><Code>418</Code></Error></ErrorResponse>'),
    ).on('upgrade', (_request, socket) => socket.end('HTTP/1.1 418 Teapot\r\nContent-Length: 0\r\n\r\n'));
    const port = await listen(server, '127.0.0.1');
    const hostOf = (client) => `${client}.${/kube|websocket/.test(client) ? 'cluster' : 'cloud'}.test`;
    const proxies = await startProxies(
      Object.fromEntries(CLIENTS.map((client) => [hostOf(client), '127.0.0.1'])),
    );
    const urls = Object.fromEntries(CLIENTS.map((client) => [client, `https://${hostOf(client)}:${port}`]));

    /** Has every client reach the server, and returns those that the proxy carried. */
    const carriedBy = async (proxy, env) => {
      const before = proxy.log().length;
      const args = [join(ROOT, 'test/support/every-client.js'), JSON.stringify(urls), cert];
      const ran = await start(process.execPath, args, { env: { NODE_EXTRA_CA_CERTS: cert, ...env } }).ended;
      expect(ran).toExitWith(0);
      expect(JSON.parse(ran.stdout)).toEqual(CLIENTS.map(() => 418));
      return CLIENTS.filter((client) => proxy.log().slice(before).includes(hostOf(client)));
    };
    return { ...proxies, carriedBy, close: () => [proxies.stop(), server.close().closeAllConnections()] };
  })());

afterAll(async () => (await opening)?.close());

for (const [kind, proxyVariable, exceptions] of [
  ['http', 'HTTPS_PROXY', { no_proxy: '.cloud.test' }],
  ['socks', 'https_proxy', { NO_PROXY: 'cloud.test' }],
]) {
  testUnless(whyNoProxies)(
    `every client follows ${proxyVariable} to a real ${kind} proxy, and the exceptions`,
    async () => {
      const { carriedBy, resolving, [kind]: proxy } = await bed();
      const env = { [proxyVariable]: proxy.url };
      expect(await carriedBy(proxy, env)).toEqual(CLIENTS);
      expect(await carriedBy(proxy, { ...env, ...exceptions, ...resolving })).toEqual(['kube', 'websocket']);
    },
  );
}
