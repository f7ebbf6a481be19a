import { expect, test } from '@jest/globals';
import { provisionPolicy } from '../../src/provisioners/cluster-api/policy.js';
import { awaitHeadroom } from '../../src/cluster/quotas.js';
import { never, run, useAccount } from '../support/account.js';
import { runTags } from '../support/fixtures.js';

const account = useAccount(provisionPolicy);

function headroom(zones, waitMs, waiting = () => {}) {
  const warnings = [];
  const step = { signal: never, warn: (text) => warnings.push(text), waiting };
  return awaitHeadroom(account.connect({ region: 'us-east-1', signal: never }), zones, waitMs, step).then(
    () => warnings,
  );
}

test.each([
  ['addresses', 2, '2 of 2 Elastic IPs'],
  ['vpcs', 3, '3 of 3 VPCs'],
  ['natGatewaysPerZone', 2, '2 of 2 NAT gateways in the zone'],
  ['classicLoadBalancers', 5, '4 of 5 classic load balancers'],
])(
  'with no room for %s, it names the runs that hold it and the command that frees it',
  async (quota, limit, words) => {
    for (const id of [7, 8]) await account.make.standalone(`e2e-${id}-1-standalone`);
    account.gateway.settings.quotas[quota] = limit;
    await expect(headroom(1, 0)).rejects.toThrow(
      new RegExp(
        `${words} are in use.*held by run [78] .*run [78] .*cluster-e2e cleanup --region us-east-1 --abandoned`,
      ),
    );
    account.gateway.settings.quotas[quota]++;
    expect(await headroom(1, 0)).toEqual([]);
  },
);

test('it waits for another run to be cleaned up, which a hosted cluster need not', async () => {
  await account.make.address(runTags('e2e-7-1-standalone'));
  account.gateway.settings.quotas.addresses = 1;
  expect(await headroom(0, 0)).toEqual([]);
  let freeing;
  await headroom(1, 60_000, () => (freeing ??= account.cleanup(run('7'))));
  expect((await freeing).deleted).toHaveLength(1);
});

test('an address from a pool that the account brought takes no room', async () => {
  const region = await account.gateway.region('us-east-1');
  for (const publicIpv4Pool of ['amazon', 'ipv4pool-ec2-0123456789abcdef0'])
    region.correct(await account.make.address(), { publicIpv4Pool });
  account.gateway.settings.quotas.addresses = 1;
  await expect(headroom(1, 0)).rejects.toThrow('1 of 1 Elastic IPs');
});

test('quotas that cannot be read are warnings', async () => {
  account.fault = (action) => (action.startsWith('servicequotas:') ? 'deny' : undefined);
  expect(await headroom(1, 0)).toEqual(
    Array(4).fill(expect.stringContaining('was not checked: servicequotas:GetServiceQuota')),
  );
});

test('credentials that expire before the time-out are a warning, and nothing is made without the instance profile', async () => {
  const ran = await account.cli(['provision'], {
    AWS_CREDENTIAL_EXPIRATION: new Date(Date.now() + 900_000).toISOString(),
  });
  expect(ran).toExitWith(1);
  expect(ran.stderr).toMatch(/warning: The AWS credentials expire at.*no instance profile/s);
});
