import { readFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { PODS } from '../../src/kube/objects.js';
import { listen, LOOPBACK } from '../daemon.js';
import type { ControlPlane } from './control-plane.js';

/** A simulated pod's log is whatever this annotation holds. */
const LOG_ANNOTATION = 'sandbox.cluster-e2e/log';

/** The one part of kubelet's API that a simulated node serves. Returns its port on loopback. */
export async function serveLogs(plane: ControlPlane, isTunnelDown: () => boolean): Promise<number> {
  const [cert, key] = await Promise.all(
    ['api.crt', 'api.key'].map((name) => readFile(join(plane.folder, name))),
  );
  const server = createServer({ cert, key }, (request, response) => {
    if (isTunnelDown()) return void response.writeHead(500).end('No agent available');
    const [, , namespace, name = ''] = (request.url ?? '').split('/');
    plane.kube.get(PODS, { namespace, name }).then(
      (pod) => response.end(pod?.metadata.annotations?.[LOG_ANNOTATION] ?? ''),
      () => response.writeHead(500).end(),
    );
  });
  plane.signal.addEventListener('abort', () => server.close().closeAllConnections());
  return listen(server, LOOPBACK);
}
