import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../src/base/errors.js';
import { listen, LOOPBACK } from '../daemon.js';
import type { Moto } from './moto.js';
import { Region } from './region.js';
import { Services } from './services.js';
import { defaultSettings, ENABLED_REGIONS, type GatewaySettings } from './settings.js';
import { Throttle, throttled } from './throttle.js';
import { iamActionOf, ApiError, errorReply, xmlReply, type Call, type Reply } from './wire.js';

export type Fault = 'throttle' | 'deny' | 'expire' | 'hang' | 'fail';

const FAULTS: Record<Exclude<Fault, 'hang'>, (call: Call) => ApiError> = {
  throttle: throttled,
  deny: (call) =>
    new ApiError(
      call.service === 'ec2'
        ? 'UnauthorizedOperation'
        : call.headers['x-amz-target']
          ? 'AccessDeniedException'
          : 'AccessDenied',
      `User is not authorized to perform: ${iamActionOf(call)}`,
      403,
    ),
  expire: (call) =>
    call.service === 'ec2'
      ? new ApiError('RequestExpired', 'Request has expired.')
      : new ApiError(
          call.headers['x-amz-target'] ? 'ExpiredTokenException' : 'ExpiredToken',
          'The security token included in the request is expired',
          403,
        ),
  fail: () => new ApiError('InternalError', 'An internal error has occurred', 500),
};

/** AWS's endpoint on loopback: moto, behind the rules, delays, pages and limits that it lacks. */
export class Gateway {
  readonly settings: GatewaySettings = defaultSettings();
  /** Sees each call first, and may name a fault for it. */
  intercept: (call: Call) => Fault | undefined | Promise<Fault | undefined> = () => undefined;
  /** Hears of a failure in the gateway itself. */
  onError: (error: unknown) => void = () => undefined;
  url = '';
  private readonly server = http.createServer((request, response) => void this.serve(request, response));
  private readonly throttle = new Throttle();
  private readonly regions = new Map<string, Promise<Services>>();

  private constructor(private readonly moto: Moto) {}

  static async start(moto: Moto): Promise<Gateway> {
    const gateway = new Gateway(moto);
    // Closing an idle connection just as a client reuses it would be a fault that nobody asked for.
    gateway.server.keepAliveTimeout = 0;
    gateway.url = `http://${LOOPBACK}:${await listen(gateway.server, LOOPBACK)}`;
    return gateway;
  }

  async region(name: string): Promise<Region> {
    return (await this.servicesOf(name)).region;
  }

  async stop(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
    for (const loaded of await Promise.allSettled(this.regions.values()))
      if (loaded.status === 'fulfilled') await loaded.value.region.close();
  }

  private servicesOf(name: string): Promise<Services> {
    const open = async (): Promise<Services> => {
      const region = new Region(name, this.moto, this.settings, (error) => this.onError(error));
      await region.loadAll();
      return new Services(region);
    };
    const services = this.regions.get(name) ?? open();
    this.regions.set(name, services);
    return services;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const call = await text(request).then(
      (body) => toCall(request, body),
      () => undefined,
    );
    if (!call) return void response.writeHead(404).end();
    const reply = await this.answer(call).catch((error: unknown) => {
      if (error instanceof ApiError) return errorReply(call, error);
      this.onError(error);
      return errorReply(call, new ApiError('InternalError', messageOf(error), 500));
    });
    if (reply)
      response.writeHead(reply.status, { 'content-type': reply.contentType ?? 'text/xml' }).end(reply.body);
  }

  private async answer(call: Call): Promise<Reply | undefined> {
    const fault = await this.intercept(call);
    if (fault === 'hang') return undefined;
    const isAdmitted = !this.settings.rateLimits || this.throttle.admits(call);
    if (this.settings.latencyMs > 0) await sleep(this.settings.latencyMs);
    if (fault) throw FAULTS[fault](call);
    if (!isAdmitted) throw throttled(call);
    if (call.action === 'DescribeRegions')
      return xmlReply('DescribeRegionsResponse', {
        regionInfo: { item: ENABLED_REGIONS.map((regionName) => ({ regionName })) },
      });
    // moto takes long to set a region up, and one that no call has reached has no tags.
    if (call.service === 'ec2' && call.action === 'DescribeTags' && !this.regions.has(call.region))
      return xmlReply('DescribeTagsResponse', { tagSet: { item: [] } });
    return (await this.servicesOf(call.region)).answer(call);
  }
}

/** Undefined for a request that is not signed for AWS. */
function toCall({ headers, method = 'POST', url = '/' }: IncomingMessage, body: string): Call | undefined {
  const [, accessKey, region, signedService] =
    /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)\//.exec(headers.authorization ?? '') ?? [];
  if (!accessKey || !region || !signedService) return undefined;
  const kept = ['authorization', 'content-type', 'x-amz-target', 'user-agent'].flatMap((name) => {
    const value = headers[name];
    return typeof value === 'string' ? [[name, value] as const] : [];
  });
  const target = Object.fromEntries(kept)['x-amz-target'];
  const params = new URLSearchParams(target ? '' : body);
  const service =
    signedService === 'elasticloadbalancing' && params.get('Version') === '2015-12-01'
      ? 'elbv2'
      : signedService;
  const action = target?.split('.').at(-1) ?? params.get('Action') ?? '';
  return {
    service,
    action,
    region,
    accessKey,
    params,
    method,
    path: url,
    headers: Object.fromEntries(kept),
    body,
  };
}
