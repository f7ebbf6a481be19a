// The AWS provider's EKS templates, on control planes that take only presigned tokens.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectChain } from '../support/diagnosis.js';
import { EKS_EXAMPLE, EKS_VERSION, killEksTemplateJob, wholeAccount } from '../support/eks-template-job.js';
import { Fixtures } from '../support/fixtures.js';
import { ROOT } from '../support/paths.js';
import { temporaryFolder } from '../support/processes.js';
import { openSandbox } from '../support/sandbox.js';

const UPSTREAM = join(
  ROOT,
  '../shared/templates/cluster-api-provider-aws/templates/cluster-template-eks.yaml',
);
const EXAMPLE = readFileSync(EKS_EXAMPLE, 'utf8');
const FARGATE = `---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSFargateProfile
metadata: { name: "\${CLUSTER_NAME}" }
spec: { clusterName: "\${CLUSTER_NAME}", selectors: [{ namespace: serverless }] }
`;

function file(text) {
  const path = join(temporaryFolder(), 'template.yaml');
  writeFileSync(path, text);
  return path;
}

// The kill has an account to itself, since it compares all of IAM.
let [box, killing] = [];
beforeAll(async () => {
  [box, killing] = await Promise.all([1, 2].map(() => openSandbox(['--nodes', 'simulated'])));
  // This loads the SDK's clients, which jest refuses once one of the concurrent tests has ended.
  await wholeAccount(box);
});
afterAll(() => Promise.all([box?.close(), killing?.close()]));

const job = (runId, region, template, ...flags) =>
  box.cli([
    'run',
    '--json',
    '--timeout',
    '3m',
    '--run-id',
    runId,
    '--region',
    region,
    '--template',
    template,
    ...flags,
  ]);

test.concurrent(
  `${existsSync(UPSTREAM) ? "the AWS provider's EKS template" : 'our example'} with a Fargate profile passes, and its controllers leave nothing`,
  async () => {
    const account = { make: new Fixtures(box.env.AWS_ENDPOINT_URL, 'us-east-2') };
    const before = await wholeAccount(account);
    const [base, kept] = [existsSync(UPSTREAM) ? UPSTREAM : EKS_EXAMPLE, join(temporaryFolder(), 'seen')];
    const ran = await job(
      ...['1', 'us-east-2', `${base},${file(FARGATE)}`, ...EKS_VERSION, '--phases', 'ready,ccm,deletion'],
      ...['--test', `(cat "$KUBECONFIG" && kubectl get nodes -o name) > ${kept}`],
    );
    expect(ran).toExitWith(0);
    const { phases, cleanup } = JSON.parse(ran.stdout);
    expect(phases.map(({ name, status }) => `${name} ${status}`)).toEqual([
      'ready passed',
      'ccm passed',
      'test passed',
      'deletion passed',
    ]);
    expect(cleanup).toMatchObject({ result: 'clean', deleted: [] });
    expect(await wholeAccount(account)).toEqual(before);

    const seen = readFileSync(kept, 'utf8');
    expect(seen).toMatch(/eks-token\.mjs\s+- e2e-1-1-standalone\s+- us-east-2\n.*^node\//ms);
    expect(seen).not.toContain('k8s-aws-v1.');
  },
);

test.concurrent('a version that EKS lacks ends the wait, and is named as the cause', async () => {
  const template = file(EXAMPLE.replace('associateOIDCProvider: true', ''));
  const make = new Fixtures(box.env.AWS_ENDPOINT_URL, 'us-west-2');
  const before = await make.everything();
  const ran = await job('2', 'us-west-2', template, '--kubernetes-version', 'v1.99.0');
  expectChain(ran, 'no-kubeconfig', 'eks-version-unsupported');
  expect(await make.everything()).toEqual(before);
});

test.concurrent('a role that is missing is named before anything is made', async () => {
  const template = file(`${EXAMPLE.replace('associateOIDCProvider: true', '')}  roleName: nowhere\n`);
  const ran = await job('3', 'eu-west-1', template, ...EKS_VERSION);
  expect(ran).toExitWith(1);
  expect(ran.stderr).toContain('This account has no role nowhere. Make');
  expect(ran.stderr).not.toMatch(/^provision.*started/m);
});

test.concurrent('a job that is killed is cleaned up from its run id', async () => {
  // The benchmark runs more points.
  const { atKill, swept, left, harmed } = await killEksTemplateJob(killing, process.env.CHAOS_SEED ?? '1', 0);
  expect(atKill.join()).toMatch(/vpc-/);
  expect(swept).toExitWith(0);
  expect({ left, harmed }).toEqual({ left: [], harmed: [] });
});
