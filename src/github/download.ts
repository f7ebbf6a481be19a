import { HttpClient, type HttpClientResponse } from '@actions/http-client';
import { createHash, randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import pRetry, { AbortError } from 'p-retry';
import { MINUTE } from '../base/duration.js';

const http = (): HttpClient => new HttpClient('cluster-e2e', [], { socketTimeout: MINUTE });

async function fetchWithRetries<T>(
  url: string,
  signal: AbortSignal,
  read: (response: HttpClientResponse) => Promise<T>,
): Promise<T> {
  return pRetry(
    async () => {
      const response = await http().get(url);
      const status = response.message.statusCode ?? 0;
      if (status === 200) return read(response);
      response.message.destroy();
      const failure = new Error(`${url} answered with HTTP ${status}`);
      throw status >= 500 || status === 429 ? failure : new AbortError(failure);
    },
    { retries: 3, signal },
  );
}

export const downloadText = (url: string, signal: AbortSignal): Promise<string> =>
  fetchWithRetries(url, signal, (response) => response.readBody());

/** Nothing appears at `path` unless the whole download has the expected checksum. */
export async function downloadProgram(
  url: string,
  sha256: string,
  path: string,
  signal: AbortSignal,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = `${path}.${randomUUID()}`;
  try {
    const actual = await fetchWithRetries(url, signal, async ({ message }) => {
      const hash = createHash('sha256');
      message.on('data', (data: Buffer) => hash.update(data));
      await pipeline(message, createWriteStream(draft, { mode: 0o755 }), { signal });
      return hash.digest('hex');
    });
    if (actual !== sha256)
      throw new Error(`${url} has the SHA-256 ${actual}, but its makers publish ${sha256}.`);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
