// What cleanup does with the first release's policy, which allows none of the later services.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { named, run, useAccount } from '../support/account.js';
import { owned, PAST, runTags } from '../support/fixtures.js';
import { ROOT } from '../support/paths.js';

const account = useAccount();
const OURS = 'e2e-101-1-standalone';
const policy = readFileSync(join(ROOT, 'test/support/first-release/cleanup-policy.json'), 'utf8');
const ALLOWED = ['sts:GetCallerIdentity', ...JSON.parse(policy).Statement.flatMap(({ Action }) => Action)];

beforeEach(() => {
  account.fault = (action) => (ALLOWED.includes(action) ? undefined : 'deny');
});

test.each([
  ['--run-id', '101'],
  ['--cluster-name', `${OURS},e2e-101-1-hosted`],
  ['--abandoned', undefined],
])('%s still cleans the built-in clusters, and one line says what it did not cover', async (flag, value) => {
  const { make } = account;
  await make.eksctlCluster('theirs');
  const before = await make.whole();
  const tagsOf = (name) => runTags(name, { 'cluster-e2e/expires': PAST });
  await make.hosted(
    await make.standalone(OURS, tagsOf(OURS)),
    'e2e-101-1-hosted',
    tagsOf('e2e-101-1-hosted'),
  );

  const ended = await account.cli(['cleanup', flag, value].filter(Boolean));
  expect(ended).toExitWith(0);
  expect(await make.whole()).toEqual(before);
  expect(ended.all.match(/^covered EC2, .*$/gm)).toEqual([
    expect.stringMatching(/not covered: EKS .*CloudFormation .*IAM .*S3 .*Route 53 /),
  ]);
});

test("eksctl's cluster is not called clean, and the actions that it takes are named", async () => {
  await account.make.eksctlCluster('dev');
  const { result, problems } = await account.cleanup(named('dev'), { timeoutMs: 20_000 });
  expect(result).toBe('incomplete');
  for (const action of ['eks:DeleteCluster', 'cloudformation:DeleteStack', 'iam:DeleteRole'])
    expect(problems.join()).toContain(action);
});

test('nor is a run whose queue only the Tagging API shows', async () => {
  const queue = await account.make.queue(runTags(OURS));
  await account.make.volume(owned(OURS));
  const { result, problems, deleted } = await account.cleanup(run('101'));
  expect([result, deleted.length]).toEqual(['incomplete', 1]);
  expect(problems).toContainEqual(expect.stringMatching(`${queue} .*sqs:DeleteQueue`));
});
