import { readFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { messageOf } from '../../src/base/errors.js';
import { api, manifest, type KubeObject } from '../../src/kube/objects.js';
import { listen, LOOPBACK } from '../daemon.js';
import type { ControlPlane } from './control-plane.js';

/** How an API server reaches a webhook. */
export interface ClientConfig {
  url: string;
  caBundle: string;
}

interface Review<Request> {
  apiVersion: string;
  kind: string;
  request: Request & { uid: string };
}

/** Answers an API server's reviews, for as long as its control plane runs. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- It names what the wire holds.
export async function serveWebhook<Request>(
  plane: ControlPlane,
  answer: (request: Request) => object,
): Promise<ClientConfig> {
  const read = (name: string): Promise<Buffer> => readFile(join(plane.folder, name));
  const server = createServer(
    { cert: await read('api.crt'), key: await read('api.key') },
    (input, output) => {
      json(input)
        .then((body) => {
          const { apiVersion, kind, request } = body as Review<Request>;
          const review = { apiVersion, kind, response: { uid: request.uid, ...answer(request) } };
          output.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(review));
        })
        .catch((error: unknown) => output.writeHead(500).end(messageOf(error)));
    },
  );
  // Closing an idle connection just as the API server reuses it would fail somebody's call.
  server.keepAliveTimeout = 0;
  const port = await listen(server, LOOPBACK);
  plane.signal.addEventListener('abort', () => server.close().closeAllConnections());
  return { url: `https://${LOOPBACK}:${port}/`, caBundle: (await read('ca.crt')).toString('base64') };
}

export interface Admission<T extends KubeObject> {
  name: string;
  type: 'Validating' | 'Mutating';
  group: string;
  resources: string[];
  operations: ('CREATE' | 'UPDATE')[];
  /** A refusal, a JSON patch, or neither. */
  judge: (object: T) => { refusal?: string; patch?: object[] };
}

export async function installAdmission<T extends KubeObject>(
  plane: ControlPlane,
  { name, type, group, resources, operations, judge }: Admission<T>,
): Promise<void> {
  const clientConfig = await serveWebhook(plane, ({ object }: { object: T }) => {
    const { refusal, patch } = judge(object);
    if (refusal !== undefined) return { allowed: false, status: { message: refusal } };
    const change = patch && {
      patchType: 'JSONPatch',
      patch: Buffer.from(JSON.stringify(patch)).toString('base64'),
    };
    return { allowed: true, ...change };
  });
  const webhook = {
    name: `${name}.sandbox.cluster-e2e`,
    clientConfig,
    rules: [{ apiGroups: [group], apiVersions: ['*'], resources, operations }],
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 30,
  };
  await plane.kube.apply(
    manifest(
      api('admissionregistration.k8s.io/v1', `${type}WebhookConfiguration`),
      { name: webhook.name },
      { webhooks: [webhook] },
    ),
  );
}
