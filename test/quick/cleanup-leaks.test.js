// Whole cleanups of small accounts in memory, in which something of the target's has to go or be named.
import { describe, expect, test } from '@jest/globals';
import { NOW } from '../support/account-in-memory.js';
import { SHARED_ZONE } from '../support/answers-in-memory.js';
import { cleanUp, HERE, newAccount, THERE } from '../support/built-account.js';
import { owned, REPOSITORY, runTags, shared } from '../support/fixtures.js';
import { attached, inSubnet, OLD } from '../support/random-clusters.js';

const DAY = 86_400_000;
const OURS = 'e2e-5-1-standalone';
const DEV = { by: 'clusters', names: ['dev'] };
const RUN = { by: 'run', runId: '5' };
const OLD_TESTS = { by: 'prefix', prefix: 'test', olderThanMs: DAY };

const idsOf = (resources) => resources.map(({ id }) => id).sort();

function withCluster(name, fields) {
  const account = newAccount();
  const owner = account.cluster({ name, region: HERE, ...fields });
  return { account, owner, add: (...more) => account.add(owner, ...more) };
}

const withRun = (fields) => withCluster(OURS, { tags: runTags(OURS), ...fields });

async function expectNamed(account, selector, resources, options) {
  const { result, remaining } = await cleanUp(account, selector, options);
  expect([result, idsOf(remaining)]).toEqual(['incomplete', idsOf(resources)]);
  return remaining[0].why;
}

async function expectEmptied(account, selector, options) {
  const { result } = await cleanUp(account, selector, options);
  expect([result, [...account.resources.keys()]]).toEqual(['clean', []]);
}

describe("a run's own network that is tagged as shared with its cluster", () => {
  function withNetwork(more) {
    const account = newAccount();
    const name = 'e2e-5-1-suite-a';
    const tags = { ...runTags('e2e-5-1-suite-'), ...shared(name), ...more };
    const owner = account.network(account.owner({ region: HERE }), tags);
    const address = account.add(owner, 'elastic-ip', tags);
    account.add(owner, 'nat-gateway', tags, inSubnet(owner)).holds.push(address.id);
    return { account, tags };
  }

  test('goes if it is newer than the run', () =>
    expectEmptied(withNetwork({ 'cluster-e2e/earlier-vpcs': `${HERE}.abcde` }).account, RUN));

  test('is otherwise named, and keeps the tags by which a sweep finds it', async () => {
    const { account, tags } = withNetwork();
    await expectNamed(account, RUN, account.all);
    expect(account.all.map((one) => one.tags)).toEqual(account.all.map(() => tags));
  });
});

test("a network that tags select keeps its shared tag while it may be the cluster's own", async () => {
  const account = newAccount();
  const tags = { team: 'a' };
  const dev = account.network(account.owner({ name: 'dev', region: HERE }), { ...tags, ...shared('dev') });
  account.eks(dev, tags, account.sharedRole());
  await expectNamed(account, { by: 'tags', tags }, [dev.vpc, dev.subnet]);
  expect(dev.vpc.tags).toEqual({ ...tags, ...shared('dev') });
});

test("a dry run does not spare a cluster's shared network for a queue that may be its namesake's", async () => {
  const account = newAccount();
  const tags = { team: 'a' };
  const dev = account.network(account.owner({ name: 'dev', region: HERE }), { ...tags, ...shared('dev') });
  account.eks(dev, tags, account.sharedRole());
  account.add(account.cluster({ name: 'dev', region: HERE }), 'queue', owned('dev'));
  const selector = { by: 'tags', tags, includesShared: true };
  const { planned } = await cleanUp(account, selector, { dryRun: true });
  const { deleted } = await cleanUp(account, selector);
  expect(idsOf(deleted)).toContain(dev.vpc.id);
  expect(idsOf(deleted)).toEqual(idsOf(planned));
});

test('the untagged address of a NAT gateway that goes is named', async () => {
  const { account, owner, add } = withCluster('dev');
  const address = add('elastic-ip', {});
  add('nat-gateway', owned('dev'), inSubnet(owner)).holds.push(address.id);
  expect(await expectNamed(account, DEV, [address])).toMatch(/^was attached to nat-/);
});

describe('a CSI volume', () => {
  test('that names no cluster and is older than its node is named', async () => {
    const { account, owner, add } = withCluster('dev');
    const moved = add('volume', { CSIVolumeName: 'pvc' }, { ...attached(owner.node), createdAt: OLD - 1000 });
    await expectNamed(account, DEV, [moved]);
  });

  test("of a run's cluster of another name in a borrowed VPC is named", async () => {
    const account = newAccount();
    const lender = account.network(account.owner({ region: HERE }), {});
    const owner = account.cluster({ name: 'infra', lender, tags: runTags(OURS) });
    await expectNamed(account, RUN, [
      account.add(owner, 'volume', { CSIVolumeName: 'pvc', ...owned('infra') }),
    ]);
  });

  test("on the node of a run's cluster goes with that cluster's other name", async () => {
    const { account, owner, add } = withCluster('infra', { tags: runTags(OURS) });
    add('volume', { CSIVolumeName: 'pvc' }, attached(owner.node));
    await expectEmptied(account, { by: 'clusters', names: ['infra'] });
  });

  test("that is named for a guest's etcd is named, although its host is kept", async () => {
    const { account, owner: host } = withCluster('platform');
    host.vpc.tags['cluster-e2e/keep'] = 'true';
    account.cluster({ name: 'dev', namespace: 'a', host });
    await expectNamed(account, DEV, [account.all.find(({ kind }) => kind === 'volume')]);
  });
});

describe('in another region, when the given one has something too', () => {
  test.each(['database', 'repository'])("a run's %s is named", async (kind) => {
    const { account, owner, add } = withRun();
    await expectNamed(account, RUN, [add(kind, owner.tags, { region: THERE })]);
  });

  test('a cluster is named although a stray part of it here has gone', async () => {
    const account = newAccount();
    const lender = account.network(account.owner({ region: HERE }), {});
    const dev = account.cluster({ name: 'dev', region: THERE });
    account.add(dev, 'security-group', owned('dev'), { region: HERE, vpcIds: [lender.vpc.id] });
    await expectNamed(account, DEV, [dev.vpc, dev.subnet, dev.node]);
  });

  test("a run's second cluster is named", async () => {
    const { account } = withRun();
    const name = 'e2e-5-1-suite-b';
    const { vpc, subnet, node } = account.cluster({ name, region: THERE, tags: runTags('e2e-5-1-suite-') });
    expect(await expectNamed(account, RUN, [vpc, subnet, node])).toBe(`is in ${THERE}. Give that as region`);
  });
});

describe("what has the run's tags and is part of something that stays", () => {
  test.each(['eks-access-entry', 'eks-pod-identity', 'access-point'])('a %s goes', async (kind) => {
    const { account, owner: host } = withCluster('platform', { tool: 'eksctl' });
    const whole = kind === 'access-point' ? account.add(host, 'file-system', {}) : host.eks;
    const place = kind === 'access-point' ? {} : { name: 'platform/a-1', namedFor: 'platform' };
    const part = account.add(host, kind, runTags(OURS), { ...place, diesWith: whole.id });
    expect(await cleanUp(account, RUN)).toMatchObject({ result: 'clean', gone: [part] });
  });
});

describe('a name', () => {
  test("that holds the run's cluster name is no proof, and is named", async () => {
    const { account, owner } = withRun();
    const stack = account.stack(owner, {}, [], { name: `iam-${OURS}` });
    expect(await expectNamed(account, RUN, [stack])).toMatch(`is named for ${OURS}, which is no proof`);
  });

  test("of a suite's cluster may end in -hosted", async () => {
    const { account, add } = withCluster('e2e-5-1-suite-a-hosted', { tags: runTags('e2e-5-1-suite-') });
    add('volume', owned('e2e-5-1-suite-a-hosted'));
    await expectEmptied(account, { ...RUN, name: 'default' });
  });

  test("of a suite's cluster that ends in -hosted reads as another leg's too, and is named if it has no run's tags", async () => {
    const { account } = withCluster('e2e-5-1-suite-a-hosted');
    await expectNamed(account, { ...RUN, name: 'default' }, account.all);
  });

  test("that is a HyperShift cluster's own shows the name that owns its resources", async () => {
    const { account } = withCluster('dev-x7k2p', { tags: { 'hypershift.openshift.io/cluster-name': 'dev' } });
    expect(await expectNamed(account, DEV, account.all)).toMatch('Give dev-x7k2p as cluster-name');
  });
});

describe('what no later sweep could take either', () => {
  const ABANDONED = { by: 'abandoned' };
  const answering = (status) => ({
    clients: { readRun: () => Promise.reject(Object.assign(new Error('no'), { status })) },
  });
  const withNoExpiry = () =>
    withRun({
      tags: { 'cluster-e2e/run': '5', 'cluster-e2e/cluster': OURS, 'cluster-e2e/repository': REPOSITORY },
    });

  test('a cluster with no expiry is named while GitHub refuses to answer', async () => {
    const { account } = withNoExpiry();
    expect(await expectNamed(account, ABANDONED, account.all, answering(403))).toMatch('has no expiry');
  });

  test("a 404 is an answer, and means that the run is not this repository's", async () => {
    expect(await cleanUp(withNoExpiry().account, ABANDONED, answering(404))).toMatchObject({
      result: 'clean',
      gone: [],
    });
  });

  test('a cluster of which only a database is left is named under a prefix', async () => {
    const account = newAccount();
    await expectNamed(account, OLD_TESTS, [
      account.add(account.owner({ region: HERE }), 'database', owned('test-a')),
    ]);
  });

  test('a cluster of which only an address is left ages from when it is first seen', async () => {
    const account = newAccount();
    const address = account.add(account.owner({ region: HERE }), 'elastic-ip', owned('test-a'));
    expect((await cleanUp(account, OLD_TESTS)).gone).toEqual([]);
    expect(address.tags['cluster-e2e/first-seen']).toMatch(/^2026-01-01T00:00:/);
    await expectEmptied(account, OLD_TESTS, { now: NOW + DAY + 60_000 });
  });
});

test("a record of external-dns's default owner is named if it points at a load balancer that goes", async () => {
  const { account, owner, add } = withCluster('dev');
  const pointsAt = add('classic-load-balancer', owned('dev'), inSubnet(owner)).id;
  await expectNamed(account, DEV, [account.record(owner, { registeredTo: 'default', pointsAt })]);
});

describe('what one listing does not show yet', () => {
  test('a new log group among 60 goes', async () => {
    const { account, owner, add } = withRun();
    for (let i = 0; i < 60; i++) add('log-group', { team: 'b' });
    const group = add('log-group', owner.tags, { createdAt: NOW - 1000, isUnindexed: true });
    const { result, gone } = await cleanUp(account, RUN);
    expect([result, gone]).toEqual(['clean', [owner.vpc, owner.subnet, owner.node, group]]);
  });

  test('a volume that the Tagging API lacks goes', async () => {
    const { account, add } = withRun();
    add('volume', { KubernetesCluster: OURS }, { isUnindexed: true });
    await expectEmptied(account, RUN);
  });

  test('a new secret goes', async () => {
    const { account, owner, add } = withRun();
    add('secret', owner.tags, { isUnlisted: true });
    await expectEmptied(account, RUN);
  });
});

test('tags that take an EKS cluster name its database', async () => {
  const { account, add } = withCluster('dev', { tool: 'eksctl', tags: { team: 'a' } });
  await expectNamed(account, { by: 'tags', tags: { team: 'a' } }, [add('database', owned('dev'))]);
});

test("an untagged endpoint service goes with a guest's load balancer, although its host is kept", async () => {
  const { account, owner: host } = withRun();
  host.vpc.tags['cluster-e2e/keep'] = 'true';
  const guest = account.cluster({ name: 'e2e-5-1-hosted', host, tags: runTags('e2e-5-1-hosted') });
  const { id } = account.add(guest, 'load-balancer', owned(guest.name), inSubnet(guest));
  const service = account.add(guest, 'endpoint-service', {}, { holds: [id] });
  expect((await cleanUp(account, RUN)).gone).toContain(service);
});

describe('what is no leak', () => {
  test("Karpenter's instant fleet, which only records a launch", async () => {
    const { account, add } = withCluster('dev');
    add('fleet', owned('dev'), { type: 'instant' });
    expect(await cleanUp(account, DEV)).toMatchObject({ result: 'clean', remaining: [] });
  });

  test("a service's own VPC endpoint, which is awaited", async () => {
    const { account, owner, add } = withCluster('dev');
    const endpoint = add('vpc-endpoint', {}, { vpcIds: [owner.vpc.id], isManaged: true });
    const asked = [];
    const onWrite = ({ removed = [] }) => {
      asked.push(...removed);
      if (removed.includes(owner.subnet)) setTimeout(() => account.resources.delete(endpoint.id), 20_000);
    };
    await expectEmptied(account, DEV, { onWrite });
    expect(asked).not.toContain(endpoint);
  });
});

test('an account that shows nothing of the target is not clean while a listing is denied', async () => {
  const account = Object.assign(newAccount(), { denied: ['volume'] });
  expect(await cleanUp(account, RUN)).toMatchObject({ result: 'incomplete', remaining: [] });
});

test('a name takes nothing of a cluster whose name it begins', async () => {
  const { account } = withCluster('dev2');
  expect(await cleanUp(account, DEV)).toMatchObject({ result: 'clean', gone: [] });
});

test("EKS's own security group is planned with its cluster, although a namesake keeps the name from joining", async () => {
  const tags = { team: 'a' };
  const account = newAccount();
  const owner = account.network(account.owner({ name: 'dev', region: HERE }), tags);
  account.eks(owner, tags, account.role(owner, tags));
  const group = account.all.find((one) => 'aws:eks:cluster-name' in one.tags);
  account.cluster({ name: 'dev', region: HERE });
  const { planned } = await cleanUp(account, { by: 'tags', tags }, { dryRun: true });
  expect(idsOf(planned)).toContain(group.id);
});

test("what HyperShift leaves untagged in Route 53 is named, since its name holds the run's cluster", async () => {
  const { account, add } = withRun();
  const zone = add('hosted-zone', {}, { name: `.${OURS}.hypershift.local` });
  const record = add('dns-records', {}, { name: `${SHARED_ZONE}/\\052.apps.${OURS}.example.com./A` });
  expect(await expectNamed(account, RUN, [zone, record])).toContain(`is named for ${OURS}`);
});
