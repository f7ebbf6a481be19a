// Whole cleanups of small accounts in memory, in which somebody else leans on the target or looks like it.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { ACCOUNT, AccountInMemory, REGIONS } from '../support/account-in-memory.js';
import { FUTURE, owned } from '../support/fixtures.js';
import * as product from '../support/product-in-memory.js';
import { Builder, inSubnet } from '../support/random-clusters.js';

const [HERE, THERE] = REGIONS;
const KEEP = { 'cluster-e2e/keep': FUTURE };
const TEAM = { team: 'a' };
const DEV = { by: 'clusters', names: ['dev'] };
const BY_TEAM = { by: 'tags', tags: TEAM };

beforeAll(() => AccountInMemory.install(product));

/** An empty account, whose `clean` searches one region. */
function newAccount() {
  const account = new Builder({ chance: () => false, pick: ([first]) => first });
  account.clean = (selector) =>
    new AccountInMemory(product, account).clean(product, { selector, regions: [HERE] });
  account.has = ({ id }) => account.resources.has(id);
  account.database = (owner, tags) => {
    const id = `arn:aws:rds:${HERE}:${ACCOUNT}:db:data`;
    account.resources.set(id, { id, kind: 'database', owner, region: HERE, tags });
    return account.resources.get(id);
  };
  return account;
}

describe('in a region that was not given', () => {
  test.each([[['instance']], [['instance', 'vpc', 'subnet', 'volume', 'auto-scaling-group', 'tagging']]])(
    "a run's cluster keeps its role although %s cannot be listed",
    async (denied) => {
      const account = Object.assign(newAccount(), { denied });
      const { profile } = account.cluster({ name: 'e2e-1-1-standalone', tool: 'kops', region: THERE });
      expect(await account.clean({ by: 'run', runId: '1' })).toMatchObject({
        result: 'incomplete',
        deleted: [],
      });
      expect(account.has(profile)).toBe(true);
    },
  );

  test.each(['bucket', 'role'])('a stack keeps its %s, whatever that is tagged with', async (kind) => {
    const account = newAccount();
    const owner = account.owner({ region: THERE });
    const member = account.add(owner, kind, TEAM);
    const stack = account.stack(owner, TEAM, [member], { isProtected: true });
    const { remaining } = await account.clean(BY_TEAM);
    expect(account.has(member)).toBe(true);
    expect(remaining).toMatchObject([{ id: member.id, why: `is used by ${stack.id} in ${THERE}` }]);
  });

  test("somebody else's instance keeps the profile that it runs with, and its role", async () => {
    const account = newAccount();
    const { profile } = account.cluster({ name: 'dev', tool: 'kops', region: HERE });
    const stranger = account.network(account.owner({ region: THERE }), {});
    account.add(stranger, 'instance', {}, inSubnet(stranger)).holds.push(profile.id);
    const { remaining } = await account.clean(DEV);
    expect(remaining.map(({ id }) => id)).toEqual([profile.id, ...profile.holds]);
  });
});

test.each(
  REGIONS.flatMap((region) => ['eks-node-group', 'eks-fargate-profile'].map((kind) => [kind, region])),
)("a role stays that another cluster's %s uses in %s", async (kind, region) => {
  const account = newAccount();
  const role = account.add(account.owner({ region: HERE }), 'role', owned('dev'));
  const prod = account.network(account.owner({ name: 'prod', region }), {});
  const { id } = account.eks(prod, {}, account.sharedRole());
  account.add(prod, kind, {}, { name: 'prod/idle', namedFor: 'prod', holds: [id, role.id] });
  const { remaining } = await account.clean(DEV);
  expect(account.has(role)).toBe(true);
  expect(remaining).toMatchObject([{ id: role.id }]);
});

test.each([
  ['its own tags', BY_TEAM, TEAM, TEAM],
  ['no tag but that', DEV, owned('dev'), {}],
])('a stack stays whose database is kept, with %s', async (_, selector, tags, copied) => {
  const account = newAccount();
  const owner = account.owner({ region: HERE });
  const stack = account.stack(owner, tags, []);
  const database = account.database(owner, { ...copied, ...KEEP, 'aws:cloudformation:stack-id': stack.id });
  database.diesWith = stack.id;
  const { kept } = await account.clean(selector);
  expect(account.has(database)).toBe(true);
  expect(kept.map(({ id }) => id)).toContain(stack.id);
});

test('tags that take an EKS cluster name its database', async () => {
  const account = newAccount();
  const dev = account.cluster({ name: 'dev', tool: 'eksctl', region: HERE, tags: TEAM });
  const { id } = account.database(dev, owned('dev'));
  expect(await account.clean(BY_TEAM)).toMatchObject({ result: 'incomplete', remaining: [{ id }] });
});

test('older-than counts what is taken for lying in the network', async () => {
  const account = newAccount();
  const dev = account.cluster({ name: 'test-a', region: HERE });
  const fresh = account.add(dev, 'instance', {}, { ...inSubnet(dev), createdAt: Date.UTC(2025, 11, 31, 23) });
  await account.clean({ by: 'prefix', prefix: 'test', olderThanMs: 86_400_000 });
  expect([fresh, dev.node].map(account.has)).toEqual([true, true]);
});
