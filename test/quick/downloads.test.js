import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { runProgram } from '../../src/base/program.js';
import { obtainTool, publicReleases } from '../../src/provisioners/cluster-api/tools.js';
import { serve } from '../support/github.js';
import { temporaryFolder } from '../support/processes.js';

const PROGRAM = '#!/bin/sh\necho downloaded\n';
const SHA256 = createHash('sha256').update(PROGRAM).digest('hex');
const PLATFORM = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
const step = { signal: new AbortController().signal, info: () => {} };
const { PATH } = process.env;
let server;

beforeEach(() => Object.assign(process.env, { PATH: temporaryFolder(), XDG_CACHE_HOME: temporaryFolder() }));
afterEach(() => {
  process.env.PATH = PATH;
  server?.close();
});

/** GitHub's releases, which redirect each asset to storage. */
async function releases({ sha256 = SHA256, digest = `sha256:${sha256}` } = {}) {
  const kind = `/kubernetes-sigs/kind/releases/download/v0.32.0/kind-${PLATFORM}`;
  const redirect = () => [302, '', { location: `${server.url}/storage` }];
  const answers = {
    [kind]: redirect,
    [`${kind}.sha256sum`]: () => [200, `${sha256}  kind-${PLATFORM}\n`],
    [`/kubernetes-sigs/cluster-api/releases/download/v1.13.4/clusterctl-${PLATFORM}`]: redirect,
    '/repos/kubernetes-sigs/cluster-api/releases/tags/v1.13.4': () => [
      200,
      {
        assets: [
          { name: 'other', digest: `sha256:${'0'.repeat(64)}` },
          { name: `clusterctl-${PLATFORM}`, digest },
        ],
      },
    ],
    '/storage': () => [200, PROGRAM],
  };
  server = await serve(({ url }) => answers[url]?.());
  return { downloadUrl: server.url, apiUrl: server.url };
}

const cachedFiles = () =>
  readdirSync(process.env.XDG_CACHE_HOME, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );

test.each(['kind', 'clusterctl'])('%s is downloaded at its pinned version, once', async (tool) => {
  const source = await releases();
  const path = await obtainTool(tool, source, step);
  expect(await runProgram(path, [])).toBe('downloaded\n');
  server.requests.length = 0;
  expect(await obtainTool(tool, source, step)).toBe(path);
  expect(server.requests).toEqual([]);
});

test.each(['kind', 'clusterctl'])('%s is not kept when its checksum differs', async (tool) => {
  await expect(obtainTool(tool, await releases({ sha256: 'f'.repeat(64) }), step)).rejects.toThrow(
    'but its makers publish',
  );
  expect(cachedFiles()).toEqual([]);
});

test('a tool with no published checksum is not downloaded', async () => {
  await expect(obtainTool('clusterctl', await releases({ digest: null }), step)).rejects.toThrow(
    'No checksum is published',
  );
  expect(cachedFiles()).toEqual([]);
});

test('the tool on PATH comes first', async () => {
  process.env.PATH = PATH;
  expect(await obtainTool('kind', await releases(), step)).toMatch(/test\/support\/bin\/kind$/);
});

test("another server's token is not sent to github.com", () => {
  expect(
    publicReleases({ apiUrl: 'https://github.example.com/api/v3', token: 'theirs' }).token,
  ).toBeUndefined();
  expect(publicReleases({ apiUrl: 'https://api.github.com', token: 'ours' }).token).toBe('ours');
});
