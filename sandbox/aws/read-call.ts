import type { IncomingMessage } from 'node:http';
import { REST_SERVICES, type RestRoutes } from './rest-routes.js';
import { endToEnd, type Call } from './wire.js';

/** Their calls are signed for some region, which means nothing. */
export const GLOBAL_SERVICES = ['iam', 'route53'];

/** Undefined for a request that is not signed for AWS. */
export async function readCall(
  request: IncomingMessage,
  bytes: Buffer,
  routes: RestRoutes,
): Promise<Call | undefined> {
  const { method = 'POST', url: path = '/' } = request;
  const headers = endToEnd(request.headers);
  const [, accessKey, signedRegion, service] =
    /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)\//.exec(headers.authorization ?? '') ?? [];
  if (!accessKey || !signedRegion || !service) return undefined;
  const region = GLOBAL_SERVICES.includes(service) ? undefined : signedRegion;
  const call = { service, region, accessKey, method, path, headers, bytes, body: bytes.toString() };

  const rest = REST_SERVICES[service];
  if (rest) return { ...call, protocol: rest.protocol, ...(await routes.match(rest.model, call)) };
  const target = headers['x-amz-target']?.split('.').at(-1);
  if (target) return { ...call, protocol: 'json', action: target, params: new URLSearchParams() };
  const params = new URLSearchParams(call.body);
  const isV2 = service === 'elasticloadbalancing' && params.get('Version') === '2015-12-01';
  const action = params.get('Action') ?? '';
  return { ...call, service: isV2 ? 'elbv2' : service, protocol: 'query', action, params };
}
