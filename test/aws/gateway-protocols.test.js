// The gateway's JSON and REST services. moto checks no signature, so a credential scope is all that a request needs.
import { beforeEach, expect, test } from '@jest/globals';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ACCESS_KEY, policyCheck } from '../../sandbox/aws/policy.js';
import { iamActionOf } from '../../sandbox/aws/wire.js';
import { useAccount } from '../support/account.js';
import { temporaryFolder } from '../support/processes.js';

const account = useAccount();
let calls;
let fault;
beforeEach(() => {
  [calls, fault] = [[], () => undefined];
  account.gateway.intercept = (call) => calls.push(call) && fault(call);
});

function send(service, line, { region = 'us-east-1', headers, body } = {}) {
  const [method, path] = line.split(' ');
  const authorization = `AWS4-HMAC-SHA256 Credential=${ACCESS_KEY}/20260101/${region}/${service}/aws4_request, SignedHeaders=host, Signature=0`;
  return fetch(account.gateway.url + path, { method, headers: { authorization, ...headers }, body });
}

const ZONES = '/2013-04-01/hostedzone';
const LIST_SECRETS = {
  headers: { 'x-amz-target': 'secretsmanager.ListSecrets', 'content-type': 'application/x-amz-json-1.1' },
  body: '{}',
};

test('a REST call is named from its method, path, query string and headers', async () => {
  fault = () => 'deny';
  const cases = [
    ['s3', 'GET /', 'ListBuckets', 's3:ListAllMyBuckets'],
    ['s3', 'GET /b/', 'ListObjects', 's3:ListBucket'],
    ['s3', 'GET /b?list-type=2&prefix=a', 'ListObjectsV2', 's3:ListBucket'],
    ['s3', 'GET /b/?tagging=', 'GetBucketTagging'],
    ['s3', 'DELETE /b', 'DeleteBucket'],
    ['s3', 'DELETE /b/a/100%?x-id=DeleteObject', 'DeleteObject'],
    ['s3', 'DELETE /b/k?uploadId=1', 'AbortMultipartUpload'],
    ['s3', 'POST /b?delete', 'DeleteObjects', 's3:DeleteObject'],
    ['s3', 'PUT /b/k', 'PutObject'],
    ['s3', 'PUT /b/k', 'CopyObject', 's3:PutObject', { 'x-amz-copy-source': 'b/j' }],
    ['eks', 'GET /clusters', 'ListClusters'],
    ['eks', 'DELETE /clusters/c/node-groups/g', 'DeleteNodegroup'],
    ['route53', `POST ${ZONES}/Z1/rrset/`, 'ChangeResourceRecordSets'],
    ['route53', `GET ${ZONES}/Z1/rrset`, 'ListResourceRecordSets'],
    ['elasticfilesystem', 'DELETE /2015-02-01/file-systems/fs-1', 'DeleteFileSystem'],
  ];
  for (const [service, line, action, permission = `${service}:${action}`, headers] of cases) {
    await send(service, line, { headers });
    expect([line, calls.at(-1).action, iamActionOf(calls.at(-1))]).toEqual([line, action, permission]);
  }
  expect(calls.at(-1).params.get('FileSystemId')).toBe('fs-1');

  const unknown = await send('eks', 'GET /nothing');
  expect([unknown.status, await unknown.json()]).toEqual([
    404,
    { message: 'The sandbox knows no eks operation at GET /nothing' },
  ]);
});

test.each(
  [
    ['s3', 'GET /', 'throttle', 503, /^ <Error><Code>SlowDown</],
    ['s3', 'GET /', 'expire', 400, /^ <Error><Code>ExpiredToken</],
    ['route53', `GET ${ZONES}`, 'deny', 403, /^ <ErrorResponse><Error>.*<Code>AccessDenied</],
    ['eks', 'GET /clusters', 'deny', 403, /^AccessDeniedException {"message":".*eks:ListClusters"}$/],
    ['elasticfilesystem', 'GET /2015-02-01/file-systems', 'throttle', 429, /^ThrottlingException {/],
    ['secretsmanager', 'POST /', 'expire', 403, /^ {"__type":"ExpiredTokenException"/, LIST_SECRETS],
  ].map(([service, line, name, status, shape, request]) => ({ service, line, name, status, shape, request })),
)(
  '$service answers the fault $name in its own shape, with a request id',
  async ({ service, line, name, status, shape, request }) => {
    fault = () => name;
    const answer = await send(service, line, request);
    expect(answer.status).toBe(status);
    expect(`${answer.headers.get('x-amzn-errortype') ?? ''} ${await answer.text()}`).toMatch(shape);
    expect(answer.headers.get(service === 's3' ? 'x-amz-request-id' : 'x-amzn-requestid')).toMatch(
      /^[\w-]{36}$/,
    );
  },
);

test("an object keeps its bytes and its headers, and moto's errors keep theirs", async () => {
  const body = Buffer.from(Array.from({ length: 256 }, (_, i) => i));
  const headers = { 'content-type': 'image/png', 'x-amz-meta-owner': 'ci' };
  await send('s3', 'PUT /bucket');
  const put = await send('s3', 'PUT /bucket/a/b', { headers, body });
  expect(Buffer.from(await (await send('s3', 'GET /bucket/a/b')).arrayBuffer())).toEqual(body);
  expect(Object.fromEntries((await send('s3', 'HEAD /bucket/a/b')).headers)).toMatchObject({
    ...headers,
    'content-length': '256',
    etag: put.headers.get('etag'),
  });
  const missing = await send('eks', 'GET /clusters/none');
  expect([missing.status, missing.headers.get('x-amzn-errortype')]).toEqual([
    404,
    'ResourceNotFoundException',
  ]);
});

test('a policy applies to REST calls', async () => {
  const path = join(temporaryFolder(), 'policy.json');
  writeFileSync(path, JSON.stringify({ Statement: [{ Effect: 'Allow', Action: 's3:ListAllMyBuckets' }] }));
  fault = await policyCheck([path], account.gateway);
  expect((await send('s3', 'GET /')).status).toBe(200);
  expect((await send('s3', 'PUT /bucket')).status).toBe(403);
});

test('a global service has no region, and one rate limit for them all', async () => {
  account.gateway.settings.rateLimits = true;
  const answers = await Promise.all(
    Array.from({ length: 40 }, (_, i) => send('route53', `GET ${ZONES}`, { region: `region-${i}` })),
  );
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200, 400]));
  expect(new Set(calls.map(({ region }) => region))).toEqual(new Set([undefined]));
});
