import http from 'node:http';
import { ProxyAgent } from 'proxy-agent';
import { SECOND } from '../base/duration.js';
import { withDeadline } from '../base/wait.js';

const TIME_LIMIT = 5 * SECOND;
const MOST_CHARACTERS = 200;

/** One GET on a new connection, through the proxy if one is set. Returns the start of the body. */
export function httpGet(url: string, signal: AbortSignal): Promise<{ status: number; body: string }> {
  return withDeadline(signal, TIME_LIMIT, async (call) => {
    try {
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        http.get(url, { agent: new ProxyAgent(), signal: call }, resolve).on('error', reject);
      });
      let body = '';
      for await (const text of response.setEncoding('utf8')) {
        body += text as string;
        if (body.length > MOST_CHARACTERS) break;
      }
      return { status: response.statusCode ?? 0, body: body.slice(0, MOST_CHARACTERS) };
    } catch (error) {
      throw call.aborted ? call.reason : error;
    }
  });
}
