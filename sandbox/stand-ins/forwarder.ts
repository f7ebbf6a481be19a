import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import type { Service } from '../../src/kube/objects.js';
import { listen } from '../daemon.js';
import type { LocalCluster, Sandbox } from '../sandbox.js';

/** A load balancer's data path: its name resolves, and each connection goes on to a node port. Real nodes only. */
export async function forwardTraffic(
  sandbox: Sandbox,
  cluster: LocalCluster,
  hostname: string,
  service: Service,
  signal: AbortSignal,
): Promise<void> {
  if (!sandbox.realNodes || !sandbox.hosts) return;
  const address = sandbox.hosts.publish(hostname);
  let turn = 0;

  for (const { port, nodePort = 0 } of service.spec?.ports ?? []) {
    const sockets = new Set<Socket>();
    const server = createServer((client) => {
      sockets.add(client.on('error', () => undefined).on('close', () => sockets.delete(client)));
      if (sandbox.hasFault('silent-load-balancer')) return void client.resume();
      const nodes = [...cluster.nodes.values()];
      const host = nodes[turn++ % nodes.length]?.address;
      if (host === undefined) return void client.destroy();
      pipeline(client, connect({ host, port: nodePort }), client, () => client.destroy());
    });
    await listen(server, address, port);
    signal.addEventListener('abort', () => {
      server.close();
      for (const socket of sockets) socket.destroy();
    });
  }
}
