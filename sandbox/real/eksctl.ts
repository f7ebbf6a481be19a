import { mkdir, readFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { once } from 'node:events';
import { join } from 'node:path';
import { ENABLED_REGIONS } from '../aws/settings.js';
import { makeCertificates } from '../kubernetes/certificates.js';
import type { Sandbox } from '../sandbox.js';

/** eksctl reads the certificate of a cluster's OIDC issuer, so one is served. Returns the variable that makes eksctl trust it. */
export async function serveIssuers({ folder: root, programs, hosts, signal }: Sandbox): Promise<string> {
  const folder = join(root, 'issuers');
  const names = ENABLED_REGIONS.map((region) => `oidc.eks.${region}.amazonaws.com`);
  await mkdir(folder);
  await makeCertificates(programs, folder, [], names);
  const [cert, key] = await Promise.all(['api.crt', 'api.key'].map((name) => readFile(join(folder, name))));
  const server = createServer({ cert, key }, (_, response) => response.writeHead(404).end());
  if (!hosts) throw new Error('eksctl runs only in a network namespace of its own');
  await once(server.listen({ host: hosts.publish(...names), port: 443, signal }), 'listening');
  return `SSL_CERT_FILE=${join(folder, 'ca.crt')}`;
}
