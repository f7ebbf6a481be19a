import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { isWrite, useAccount } from '../support/account.js';
import { serve } from '../support/github.js';
import { ROOT } from '../support/paths.js';
import { deployRoles, outputsOf } from '../support/roles-stack.js';

const account = useAccount({ Statement: [{ Action: '*' }] });
const COMMAND = ['bootstrap', '--repository', 'acme/widgets', '--region', 'us-east-1'];
const writes = () => account.calls.filter((action) => isWrite(action) && !action.includes('Simulate'));
const parametersOf = async (name = 'cluster-e2e') =>
  Object.fromEntries(
    (await account.make.settledStack(name)).Parameters.map((one) => [one.ParameterKey, one.ParameterValue]),
  );

test("it takes an empty account to ready, with GitHub's subject, and run again it changes nothing", async () => {
  const github = await serve(({ url }) =>
    url.endsWith('/oidc/customization/sub')
      ? [200, { use_default: true, sub_claim_prefix: 'repo:acme@123/widgets@456' }]
      : [200, { id: 456, default_branch: 'trunk' }],
  );
  const first = await account.cli(COMMAND, { GITHUB_API_URL: github.url });
  github.close();
  expect(first).toExitWith(0);
  expect(first.stderr).toMatch(/JanitorSchedule: CREATE_COMPLETE/);
  expect(first.stdout).toMatch(
    /^passed +trust policy: .*^passed +permission policy.*^passed +janitor: It has not run yet/ms,
  );
  expect(await parametersOf()).toMatchObject({
    Repository: 'acme@123/widgets@456',
    DefaultBranch: 'trunk',
    CreateProvider: 'true',
    CreateNodeRole: 'true',
  });
  const { ProvisionRole, CleanupRole } = await outputsOf(account.make);
  expect(parse(first.stdout.split('e2e.yml:\n')[1]).jobs.e2e.with).toMatchObject({
    region: 'us-east-1',
    'role-to-assume': ProvisionRole,
    'cleanup-role-to-assume': CleanupRole,
  });

  account.calls = [];
  const second = await account.cli(COMMAND);
  expect([second.code, writes()]).toEqual([0, []]);
  expect(second.stdout).toMatch(/^unchecked trust policy: GitHub did not say/m);

  account.fault = (action) => (action.startsWith('servicequotas:') ? 'expire' : undefined);
  const unanswered = await account.cli(COMMAND);
  expect(unanswered).toExitWith(1);
  expect(unanswered.stdout).toContain('A check got no answer, so run bootstrap again. Then save this');
});

test("it upgrades a released stack and keeps its settings, and a second repository's shares the provider and the nodes' role", async () => {
  const settings = {
    Regions: 'us-east-1,eu-west-1',
    SessionSeconds: '21600',
    AllowOwnTemplates: 'true',
    AllowEksctl: 'true',
    OwnTagKey: 'project',
  };
  const released = await deployRoles(
    account.make,
    settings,
    readFileSync(join(ROOT, 'test/support/released/roles.yml'), 'utf8'),
  );
  account.fault = (_, { region }) => (region === 'eu-west-1' ? 'deny' : undefined);
  const upgraded = await account.cli(['bootstrap']);
  expect(upgraded.stdout).toMatch(/^passed +permission policy.*^passed +janitor/ms);
  expect(await parametersOf()).toMatchObject({
    ...settings,
    CreateProvider: 'true',
    CreateNodeRole: 'true',
    AnyIds: 'false',
  });
  expect(await outputsOf(account.make)).toMatchObject({
    ...released,
    Boundary: expect.stringContaining('/cluster-e2e/acme/widgets/'),
  });

  const other = await account.cli([
    'bootstrap',
    '--repository',
    'acme/gadgets',
    '--parameters',
    'Janitor=false',
    '--json',
  ]);
  expect(other).toExitWith(0);
  expect(await parametersOf(JSON.parse(other.stdout).stack)).toMatchObject({
    Repository: 'acme/gadgets',
    CreateProvider: 'false',
    CreateNodeRole: 'false',
    JanitorCode: '',
  });
  expect((await parametersOf()).Repository).toBe('acme/widgets');
});

test('a dry run asks AWS nothing, and prints a template that deploys with no parameter', async () => {
  const { stdout } = await account.cli([...COMMAND, '--dry-run', '--parameters', 'Environment=e2e']);
  expect(account.calls).toEqual([]);
  await account.make.stack('cluster-e2e', stdout);
  expect(await parametersOf()).toMatchObject({
    Repository: 'acme/widgets',
    Regions: 'us-east-1',
    Environment: 'e2e',
  });
});
