import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { freePort } from '../../sandbox/daemon.js';
import { unpackedEnvironment, unpackFromDebian } from '../../sandbox/programs.js';
import { eventually, start, temporaryFolder } from './processes.js';

export const whyNoProxies = !existsSync('/usr/bin/dpkg') && "the proxies are unpacked from Debian's packages";

const quietly = { signal: new AbortController().signal, say: () => {} };

/** The commands that run tinyproxy and microsocks on loopback, with names that only they resolve. */
export async function proxyCommands(names) {
  const root = await unpackFromDebian('proxies', ['tinyproxy-bin', 'microsocks', 'libnss-wrapper'], quietly);
  const folder = temporaryFolder();
  const [hosts, config] = [join(folder, 'hosts'), join(folder, 'tinyproxy.conf')];
  const [httpPort, socksPort] = [await freePort(), await freePort()];
  writeFileSync(
    hosts,
    Object.entries(names)
      .map(([name, address]) => `${address} ${name}\n`)
      .join(''),
  );
  writeFileSync(
    config,
    `Listen 127.0.0.1\nPort ${httpPort}\nLogLevel Connect\nBasicAuth me plantedpassword\n`,
  );
  const library = unpackedEnvironment(root).LD_LIBRARY_PATH.split(':')[0];
  return {
    /** Under these variables a program resolves the names too. */
    resolving: { LD_PRELOAD: join(library, 'libnss_wrapper.so'), NSS_WRAPPER_HOSTS: hosts },
    http: {
      url: `http://me:plantedpassword@127.0.0.1:${httpPort}`,
      command: [join(root, 'usr/bin/tinyproxy'), '-d', '-c', config],
    },
    socks: {
      url: `socks5://me:plantedpassword@127.0.0.1:${socksPort}`,
      command: [
        join(root, 'usr/bin/microsocks'),
        ...`-i 127.0.0.1 -p ${socksPort} -u me -P plantedpassword`.split(' '),
      ],
    },
  };
}

const isListening = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => resolve(socket.destroy()));
    socket.on('error', () => resolve(false));
  });

/** Starts both. `log()` is what a proxy has printed so far. */
export async function startProxies(names) {
  const { resolving, ...proxies } = await proxyCommands(names);
  const children = [];
  for (const proxy of Object.values(proxies)) {
    const log = join(temporaryFolder(), 'log');
    children.push(
      start('sh', ['-c', `exec "$@" > ${log} 2>&1`, 'sh', ...proxy.command], { env: resolving }).child,
    );
    await eventually(() => isListening(new URL(proxy.url).port));
    proxy.log = () => readFileSync(log, 'utf8');
  }
  return { ...proxies, resolving, stop: () => children.forEach((child) => child.kill('SIGKILL')) };
}
