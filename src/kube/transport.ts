import type { KubeConfig } from '@kubernetes/client-node';
import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { ProxyAgent } from 'proxy-agent';
import { messageOf } from '../base/errors.js';

/** `status` is 0 when the server gave no answer. */
export class KubeError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const statusOf = (error: unknown): number | undefined =>
  error instanceof KubeError ? error.status : undefined;

export interface KubeRequest {
  method?: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  path: string;
  query?: Record<string, string | undefined>;
  contentType?: string;
  body?: unknown;
}

/**
 * Raw HTTP with a kubeconfig's credentials. The library's typed calls rename fields and so drop
 * some silently, open a connection for every call, and ignore the proxy variables.
 */
export class Transport {
  readonly server: string;
  private readonly agent: http.Agent;

  constructor(private readonly config: KubeConfig) {
    const { server = '', proxyUrl } = config.getCurrentCluster() ?? {};
    this.server = server.replace(/\/$/, '');
    this.agent = new ProxyAgent({ keepAlive: true, ...(proxyUrl && { getProxyForUrl: () => proxyUrl }) });
  }

  /** Resolves with the open response if it is a success. */
  async open(request: KubeRequest, signal: AbortSignal): Promise<IncomingMessage> {
    const { method = 'GET', path, query = {}, contentType = 'application/json', body } = request;
    const url = new URL(this.server + path);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, value);

    const payload = body === undefined ? '' : JSON.stringify(body);
    // Node gives the body of a DELETE no length of its own.
    const headers = {
      'content-type': contentType,
      'content-length': Buffer.byteLength(payload),
      'user-agent': 'cluster-e2e',
    };

    let response: IncomingMessage;
    try {
      const options: RequestOptions = {
        method,
        signal,
        headers,
      };
      await this.config.applyToHTTPSOptions(options);
      response = await new Promise((resolve, reject) => {
        (url.protocol === 'http:' ? http : https)
          .request(url, { ...options, agent: this.agent }, resolve)
          .on('error', reject)
          .end(payload);
      });
    } catch (error) {
      throw this.unreachable(signal.aborted ? signal.reason : error);
    }
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return response;
    throw new KubeError(
      `${method} ${path}: ${explanationIn(await this.read(response)) ?? `HTTP ${status}`}`,
      status,
    );
  }

  async read(response: IncomingMessage): Promise<string> {
    try {
      return await text(response);
    } catch (error) {
      throw this.unreachable(error);
    }
  }

  async *lines(input: IncomingMessage, signal: AbortSignal): AsyncGenerator<string> {
    try {
      yield* createInterface({ input, signal });
      signal.throwIfAborted();
    } catch (error) {
      throw this.unreachable(error);
    }
  }

  private unreachable(cause: unknown): KubeError {
    return new KubeError(`no answer from ${this.server} (${messageOf(cause)})`, 0);
  }
}

function explanationIn(body: string): string | undefined {
  try {
    return (JSON.parse(body) as { message?: string }).message;
  } catch {
    return undefined;
  }
}
