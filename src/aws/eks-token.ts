import { STSClient } from '@aws-sdk/client-sts';
import type { RequestPresigner } from '@smithy/types';
import { MINUTE } from '../base/duration.js';
import { proxyAgent } from '../base/proxy.js';

/** EKS accepts a token for 15 minutes from its signing. The minute to spare is for clocks that differ. */
const LIFETIME = 14 * MINUTE;
/** EKS does not go by this, but refuses more than 900 seconds. */
const URL_EXPIRY_SECONDS = 60;

/** A bearer token for an EKS cluster: a call to STS that is signed here, and that the cluster makes. */
export async function eksToken(cluster: string, region: string): Promise<{ token: string; expires: Date }> {
  // Only for credentials that have to be fetched.
  const agent = proxyAgent();
  const { config } = new STSClient({ region, requestHandler: { httpAgent: agent, httpsAgent: agent } });
  // The cluster calls only STS's own address, whichever endpoint this machine is told to use.
  const { protocol, hostname } = config.endpointProvider({ Region: region }).url;
  const [{ expiration }, signer] = await Promise.all([config.credentials(), config.signer()]);

  const signingDate = new Date();
  const request = {
    method: 'GET',
    protocol,
    hostname,
    path: '/',
    query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
    headers: { host: hostname, 'x-k8s-aws-id': cluster },
  };
  const { query = {} } = await (signer as unknown as RequestPresigner).presign(request, {
    signingDate,
    expiresIn: URL_EXPIRY_SECONDS,
  });
  const url = `${protocol}//${hostname}/?${new URLSearchParams(query as Record<string, string>).toString()}`;
  return {
    token: `k8s-aws-v1.${Buffer.from(url).toString('base64url')}`,
    expires: new Date(Math.min(signingDate.getTime() + LIFETIME, expiration?.getTime() ?? Infinity)),
  };
}
