// Whole cleanups of small accounts in memory, in which something that the selector reaches has to stay.
import { describe, expect, test } from '@jest/globals';
import { toDelete } from '../../src/ownership/decide.js';
import { NOW } from '../support/account-in-memory.js';
import { cleanUp, HERE, inMemory, newAccount, THERE } from '../support/built-account.js';
import { decideOn } from '../support/decisions.js';
import { FUTURE, owned, PAST, providerOwned, REPOSITORY, runTags, shared } from '../support/fixtures.js';
import * as product from '../support/product-in-memory.js';
import { attached, inSubnet } from '../support/random-clusters.js';

const DAY = 86_400_000;
const OURS = 'e2e-5-1-standalone';
const KEEP = { 'cluster-e2e/keep': FUTURE };
const RUN_ONLY = { 'cluster-e2e/run': '5' };
const TEAM = { team: 'a' };
const DEV = { by: 'clusters', names: ['dev'] };
const RUN = { by: 'run', runId: '5' };
const BY_TEAM = { by: 'tags', tags: TEAM };
const OLD_TESTS = { by: 'prefix', prefix: 'test', olderThanMs: DAY };

const idsOf = (resources) => resources.map(({ id }) => id);

/** An account with a cluster named `dev`, and one named `prod` that nothing selects. */
function devAndProd(fields) {
  const account = newAccount();
  const dev = account.cluster({ name: 'dev', region: HERE, ...fields });
  const prod = account.cluster({ name: 'prod', region: HERE, tool: 'eksctl' });
  const ours = (kind, more, tags) => account.add(dev, kind, { ...owned('dev'), ...tags }, more);
  const theirs = (kind, more) => account.add(prod, kind, owned('prod'), more);
  return { account, dev, prod, ours, theirs };
}

/** Cleans up twice, since a later cleanup must not take it either. */
async function expectLeak(account, selector, resource, why, options) {
  for (const round of ['first', 'second']) {
    const { result, remaining, gone } = await cleanUp(account, selector, options);
    expect([round, idsOf(gone)]).toEqual([round, expect.not.arrayContaining([resource.id])]);
    expect(result).toBe('incomplete');
    expect(remaining).toContainEqual(
      expect.objectContaining({ id: resource.id, why: expect.stringMatching(why) }),
    );
  }
}

test.each([
  ['a name for EKS that it made up', { ...providerOwned('prod'), ...owned('x_prod-y') }],
  ["the run's own", { ...providerOwned(OURS), ...owned('prod') }],
])("a run's security group in prod's VPC does not make prod the run's, with %s beside it", (_, names) => {
  const tags = { ...owned('prod'), ...providerOwned('prod') };
  const ofProd = [
    { kind: 'vpc', id: 'vpc-1', tags },
    { kind: 'instance', id: 'i-1', vpcIds: ['vpc-1'], tags },
    { kind: 'eks-cluster', id: 'prod', role: 'control-plane', namedFor: 'prod', vpcIds: ['vpc-1'], tags },
  ];
  const expired = runTags(OURS, { 'cluster-e2e/expires': PAST, ...names });
  const group = { kind: 'security-group', id: 'sg-1', vpcIds: ['vpc-1'], tags: expired };
  for (const selector of [RUN, { by: 'abandoned' }]) {
    const gone = idsOf(toDelete(decideOn([...ofProd, group], selector, { repository: 'acme/widgets' })));
    expect(gone.filter((id) => id !== group.id)).toEqual([]);
  }
});

test('a VPC that has to wait for a tag keeps its gateway and its private zone', async () => {
  const { account, dev, prod } = devAndProd();
  const gateway = account.add(dev, 'internet-gateway', owned('dev'), { vpcIds: [dev.vpc.id] });
  const serves = idsOf([dev.vpc, prod.vpc]);
  const zone = account.add(prod, 'hosted-zone', {}, { serves });
  // A run's stack on the host stays, and takes no tag that would say so once the host has gone.
  account.stack(account.owner({ region: HERE }), { ...runTags(OURS), ...owned('dev') }, []);
  await expectLeak(account, DEV, dev.vpc, /to be tagged$/);
  expect([zone.serves, account.resources.has(gateway.id)]).toEqual([serves, true]);
});

describe('stacks', () => {
  test("one that is nested in somebody else's stays, as the dry run says", async () => {
    const { account, dev, ours } = devAndProd();
    const queue = ours('queue');
    const nested = account.stack(dev, owned('dev'), [queue]);
    account.stack(account.owner({ region: HERE }), {}, [nested]);
    expect(idsOf((await cleanUp(account, DEV, { dryRun: true })).planned)).not.toContain(nested.id);
    await expectLeak(account, DEV, nested, /^belongs to arn:.*:stack\/.*, which stays/);
    expect(account.resources.has(queue.id)).toBe(true);
  });

  test.each(['bucket', 'role'])('a retained %s stays, also once its stack has gone', async (kind) => {
    const { account, dev, ours } = devAndProd();
    const member = ours(kind);
    const stack = account.stack(dev, owned('dev'), [member], { retains: [member.id] });
    await expectLeak(account, DEV, member, /^is retained by/);
    expect(account.resources.has(stack.id)).toBe(false);
  });

  test("a retained bucket with the selected run's own tag goes", async () => {
    const account = newAccount();
    const run = account.cluster({ name: OURS, region: HERE, tags: runTags(OURS) });
    const bucket = account.add(run, 'bucket', run.tags);
    account.stack(run, run.tags, [bucket], { retains: [bucket.id] });
    expect(await cleanUp(account, RUN)).toMatchObject({ result: 'clean', gone: account.all });
  });

  describe("the CDK's EKS cluster", () => {
    function withStack() {
      const account = newAccount();
      const dev = account.network(account.owner({ name: 'dev', region: HERE }), TEAM);
      const cluster = account.eks(dev, TEAM, account.sharedRole());
      cluster.typeInStack = 'Custom::AWSCDK-EKS-Cluster';
      return { account, cluster, stack: account.stack(dev, TEAM, [cluster]) };
    }

    test('is not deleted from under its stack', async () => {
      const { account, cluster } = withStack();
      await expectLeak(account, DEV, cluster, /^belongs to arn:.*:stack\//);
    });

    test('is left to its stack when both go', async () => {
      const { account, cluster, stack } = withStack();
      const deleted = [];
      const { result } = await cleanUp(account, BY_TEAM, {
        onWrite: ({ removed }) => deleted.push(removed?.[0].id),
      });
      expect(result).toBe('clean');
      expect(deleted).toContain(stack.id);
      expect(deleted).not.toContain(cluster.id);
    });
  });

  test.each([
    ['its own tags', BY_TEAM, TEAM, TEAM],
    ['no tag but that', DEV, owned('dev'), {}],
  ])('one stays whose database is kept, with %s', async (_, selector, tags, copied) => {
    const account = newAccount();
    const owner = account.owner({ region: HERE });
    const stack = account.stack(owner, tags, []);
    const ofStack = { ...copied, ...KEEP, 'aws:cloudformation:stack-id': stack.id };
    account.add(owner, 'database', ofStack, { diesWith: stack.id });
    const { kept, gone } = await cleanUp(account, selector);
    expect(gone).toEqual([]);
    expect(idsOf(kept)).toContain(stack.id);
  });
});

test.each([{ 'velero.io/backup': 'nightly' }, { 'aws:backup:source-resource': 'vol-1' }, {}])(
  "a snapshot with its volume's tags and %j stays, and the CSI driver's own goes",
  async (mark) => {
    const { account, ours } = devAndProd();
    const backup = ours('snapshot', {}, { CSIVolumeName: 'pvc', ...mark });
    const own = ours('snapshot', {}, { CSIVolumeSnapshotName: 'snapshot-1' });
    await expectLeak(account, DEV, backup, /^is a backup/);
    expect(account.resources.has(own.id)).toBe(false);
  },
);

describe('what a surviving cluster uses, although AWS would let it go', () => {
  test.each(['volume', 'bucket', 'queue', 'log-group'])('the key of its %s', async (kind) => {
    const { account, ours, theirs } = devAndProd();
    const key = ours('kms-key');
    await expectLeak(account, DEV, key, `^is held by ${theirs(kind, { uses: [key.id] }).id}`);
  });

  test.each(
    [HERE, THERE].flatMap((region) =>
      ['eks-pod-identity', 'eks-node-group', 'eks-fargate-profile'].map((kind) => [kind, region]),
    ),
  )('the role of its %s in %s', async (kind, region) => {
    const { account, ours } = devAndProd();
    const role = ours('role');
    const other = account.network(account.owner({ name: 'other', region }), {});
    const { id } = account.eks(other, {}, account.sharedRole());
    const relations = kind === 'eks-pod-identity' ? { uses: [role.id] } : { holds: [id, role.id] };
    account.add(other, kind, {}, { name: 'other/idle', namedFor: 'other', ...relations });
    await expectLeak(account, DEV, role, /^is held by arn:aws:eks:/);
  });

  test('the file system of its access point', async () => {
    const { account, ours, theirs } = devAndProd();
    const fileSystem = ours('file-system');
    theirs('access-point', { diesWith: fileSystem.id });
    await expectLeak(account, DEV, fileSystem, /^is held by .*access-point/);
  });

  test('the zone of its records', async () => {
    const { account, prod, ours } = devAndProd();
    const zone = ours('hosted-zone');
    account.record(prod, { zone, namedFor: 'prod' });
    await expectLeak(account, DEV, zone, /^is held by records\//);
  });

  test('a private zone that serves its VPC', async () => {
    const { account, prod, ours } = devAndProd();
    await expectLeak(account, DEV, ours('hosted-zone', { serves: [prod.vpc.id] }), /^is held by vpc-/);
  });

  test('a record that now points at its load balancer', async () => {
    const { account, dev, prod, theirs } = devAndProd();
    const pointsAt = theirs('classic-load-balancer', inSubnet(prod)).id;
    await expectLeak(
      account,
      DEV,
      account.record(dev, { namedFor: 'dev', pointsAt }),
      /^is held by loadbalancer/,
    );
  });

  test('the profile that an instance in another region runs with, and its role', async () => {
    const { account, dev } = devAndProd({ tool: 'kops' });
    const stranger = account.network(account.owner({ region: THERE }), {});
    account.add(stranger, 'instance', {}, inSubnet(stranger)).holds.push(dev.profile.id);
    const { remaining } = await cleanUp(account, DEV);
    expect(idsOf(remaining).sort()).toEqual([dev.profile.id, ...dev.profile.holds]);
  });

  test.each(['bucket', 'role'])('a %s of a protected stack in another region', async (kind) => {
    const account = newAccount();
    const owner = account.owner({ region: THERE });
    const member = account.add(owner, kind, TEAM);
    account.stack(owner, TEAM, [member], { isProtected: true });
    await expectLeak(account, BY_TEAM, member, /:stack\//);
  });
});

describe('a role that trusts a service whose resources cleanup does not read', () => {
  const LAMBDA = { trusts: ['ec2.amazonaws.com', 'lambda.amazonaws.com'] };

  test("stays if only a cluster's name selects it, since a stranger's function may run as it", async () => {
    const { account, ours } = devAndProd();
    await expectLeak(account, DEV, ours('role', LAMBDA), /^may be in use by lambda\.amazonaws\.com,/);
  });

  test.each([
    ["a run's own tag", RUN, runTags(OURS)],
    ['the tags that were given', BY_TEAM, TEAM],
  ])('goes if it has %s', async (_, selector, tags) => {
    const account = newAccount();
    const role = account.add(account.owner({ region: HERE }), 'role', tags, LAMBDA);
    expect((await cleanUp(account, selector)).gone).toEqual([role]);
  });

  test('goes with the stack that made it', async () => {
    const { account, dev, ours } = devAndProd();
    const role = ours('role', LAMBDA);
    account.stack(dev, owned('dev'), [role]);
    expect((await cleanUp(account, DEV)).gone).toContain(role);
  });

  test("a role that trusts only a cluster's own services goes", async () => {
    const { account, ours } = devAndProd();
    const trusts = ['ec2', 'eks', 'pods.eks', 'eks-fargate-pods'].map((one) => `${one}.amazonaws.com`);
    const role = ours('role', { trusts });
    expect((await cleanUp(account, DEV)).gone).toContain(role);
  });
});

test("an untagged server stays in a VPC that stays for another cluster's node", async () => {
  const { account, dev, theirs } = devAndProd();
  const server = account.add(dev, 'instance', {}, inSubnet(dev));
  theirs('instance', inSubnet(dev));
  const { gone, result } = await cleanUp(account, DEV);
  expect([result, gone]).toEqual(['incomplete', [dev.node]]);
  expect(account.resources.has(server.id)).toBe(true);
});

test.each(['bucket', 'volume', 'file-system'])(
  "a run whose cluster is named dev does not take an earlier dev's %s",
  async (kind) => {
    const { account, dev, ours } = devAndProd({ tags: runTags(OURS) });
    const [earlier, own] = [ours(kind, { createdAt: NOW - 400 * DAY }), ours(kind)];
    const { gone, result, remaining } = await cleanUp(account, RUN);
    expect(gone).toEqual(expect.arrayContaining([dev.vpc, own]));
    expect([result, idsOf(remaining)]).toEqual(['incomplete', [earlier.id]]);
    expect((await cleanUp(account, RUN)).gone).not.toContain(earlier);
  },
);

test('a borrowed subnet is not taken for the extra tags that its borrower left on it', async () => {
  const account = newAccount();
  const lender = account.network(account.owner({ region: HERE }), {});
  const run = account.cluster({ name: OURS, lender, tags: { ...runTags(OURS), ...TEAM } });
  Object.assign(lender.subnet.tags, run.tags);
  expect(await cleanUp(account, RUN)).toMatchObject({ result: 'clean', gone: [run.node] });
  expect(lender.subnet.tags).not.toMatchObject(shared(OURS));
  expect(await cleanUp(account, BY_TEAM)).toMatchObject({ result: 'clean', gone: [run.node] });
});

describe('older-than', () => {
  test("does not date a new VPC by an earlier cluster's log group", async () => {
    const account = newAccount();
    const owner = account.owner({ name: 'test-a', region: HERE });
    const vpc = account.add(owner, 'vpc', owned('test-a'));
    account.logGroup(owner);
    expect((await cleanUp(account, OLD_TESTS)).gone).not.toContain(vpc);
    expect((await cleanUp(account, OLD_TESTS, { now: NOW + DAY / 2 })).gone).not.toContain(vpc);
    expect((await cleanUp(account, OLD_TESTS, { now: NOW + 2 * DAY })).gone).toContain(vpc);
  });

  test('counts what would be taken for lying in the network', async () => {
    const account = newAccount();
    const owner = account.cluster({ name: 'test-a', region: HERE });
    account.add(owner, 'instance', {}, { ...inSubnet(owner), createdAt: NOW - 3_600_000 });
    expect((await cleanUp(account, OLD_TESTS)).gone).toEqual([]);
  });
});

describe('a kept cluster', () => {
  test("keeps what its run's tests made, after extend has moved its time", async () => {
    const account = newAccount();
    const run = account.cluster({ name: OURS, region: HERE, tags: runTags(OURS) });
    Object.assign(run.vpc.tags, KEEP);
    const ofTests = runTags('e2e-5-1-suite-', { 'cluster-e2e/keep': '2025-12-31T00:00:00Z' });
    account.add(run, 'bucket', ofTests);
    expect(await cleanUp(account, RUN)).toMatchObject({ result: 'clean', gone: [] });
  });

  test('loses nothing while its keep tag may be on a role that cannot be listed', async () => {
    const { account, ours } = devAndProd();
    ours('role', {}, KEEP);
    account.denied = ['role'];
    expect(await cleanUp(account, DEV)).toMatchObject({ result: 'incomplete', gone: [] });
  });

  test('loses nothing while its keep tag may be on a Cluster object that cannot be listed', async () => {
    const { account } = devAndProd();
    const refuse = () => Promise.reject(new Error('clusters.cluster.x-k8s.io is forbidden'));
    const clients = { provisioners: [{ objectsIn: refuse }], openHolder: async () => ({ with: () => ({}) }) };
    expect(await cleanUp(account, DEV, { clients })).toMatchObject({
      result: 'incomplete',
      gone: [],
      problems: [expect.stringContaining('is forbidden')],
    });
  });

  test.each([
    ["its run's tag", 'dev', RUN_ONLY],
    ["its run's name and tags", OURS, runTags(OURS)],
    ["only its run's name", OURS, {}],
  ])(
    "with %s loses nothing if the keep tag is in another region, beside only the run's tag",
    async (_, name, tags) => {
      const account = newAccount();
      const owner = account.cluster({ name, region: HERE, tags });
      account.add(owner, 'volume', { ...RUN_ONLY, ...KEEP }, { region: THERE });
      expect((await cleanUp(account, { by: 'clusters', names: [name] })).gone).toEqual([]);
    },
  );

  describe.each([
    ['cluster', runTags('e2e-5-1-other')],
    ['run', RUN_ONLY],
  ])("of another repository, with the keep tag beside its %s's tags", (_, theirs) => {
    function withRunOfSameId() {
      const tags = { ...RUN_ONLY, 'cluster-e2e/repository': REPOSITORY };
      const { account, dev, prod } = devAndProd({ tags });
      account.add(prod, 'volume', { ...theirs, 'cluster-e2e/repository': 'other/repo', ...KEEP });
      return { account, dev, prod };
    }

    test.each([DEV, RUN])('keeps nothing of our run of the same id, by $by', async (selector) => {
      const { account, dev } = withRunOfSameId();
      const { result, gone } = await cleanUp(account, selector);
      expect([result, idsOf(gone).sort()]).toEqual(['clean', idsOf([dev.vpc, dev.subnet, dev.node]).sort()]);
    });

    test("makes ours a leak, not clean, if a resource may be either run's", async () => {
      const { account, dev, prod } = withRunOfSameId();
      account.add(prod, 'volume', RUN_ONLY);
      await expectLeak(account, DEV, dev.vpc, /^may be kept/);
    });
  });

  test("keeps its machine in somebody else's VPC", async () => {
    const { account, prod, ours } = devAndProd({ tags: KEEP });
    await expectLeak(account, DEV, ours('instance', inSubnet(prod)), /^may be kept/);
  });

  test("keeps what has a run's tags beside its name, once it has no machine", async () => {
    const account = newAccount();
    const owner = account.owner({ region: HERE });
    const zone = account.add(owner, 'hosted-zone', { ...owned('dev'), 'cluster-e2e/run': '5' });
    account.add(owner, 'volume', { ...owned('dev'), ...KEEP });
    await expectLeak(account, RUN, zone, /^may be kept/);
  });
});

describe("with a gap, a run's cluster", () => {
  function withGap(denied, region = HERE) {
    const account = Object.assign(newAccount(), { denied });
    const run = account.cluster({ name: OURS, region, tags: runTags(OURS) });
    const [volume, role] = ['volume', 'role'].map((kind) => account.add(run, kind, run.tags));
    return { account, run, volume, role };
  }

  test('loses its machines and its network, but no stored data and nothing global', async () => {
    const { account, run } = withGap(['queue']);
    expect(await cleanUp(account, RUN)).toMatchObject({
      result: 'incomplete',
      gone: [run.vpc, run.subnet, run.node],
    });
  });

  test.each([
    ['queue', 'cloud-control'],
    ['queue', 'event-rule'],
    ['capacity-reservation', 'instance'],
  ])('keeps its %s if %s is denied, since AWS would delete it while in use', async (kind, denied) => {
    const { account, run } = withGap([denied]);
    const [used, balancer] = [
      account.add(run, kind, run.tags),
      account.add(run, 'classic-load-balancer', run.tags, inSubnet(run)),
    ];
    const { gone } = await cleanUp(account, RUN);
    expect([gone.includes(balancer), gone.includes(used)]).toEqual([true, false]);
  });

  test('keeps a stack whose role could not be listed, since that would go with it', async () => {
    const { account, run, role } = withGap(['role', 'policy', 'instance-profile', 'oidc-provider']);
    account.stack(run, run.tags, [role]);
    expect((await cleanUp(account, RUN)).gone).toEqual([run.vpc, run.subnet, run.node]);
  });

  test('loses nothing if the Tagging API did not answer', async () => {
    expect(await cleanUp(withGap(['tagging']).account, RUN)).toMatchObject({
      result: 'incomplete',
      gone: [],
    });
  });

  test('loses nothing while a keep tag cannot be traced to its cluster', async () => {
    const { account, run } = withGap(['instance']);
    account.add(run, 'volume', { CSIVolumeName: 'pvc', ...KEEP }, attached({ id: 'i-unknown' }));
    account.add(run, 'classic-load-balancer', owned(OURS), inSubnet(run));
    expect((await cleanUp(account, RUN)).gone).toEqual([]);
  });

  test.each([[['instance']], [['instance', 'vpc', 'subnet', 'volume', 'auto-scaling-group', 'tagging']]])(
    'in another region keeps its role although %s cannot be listed',
    async (denied) => {
      expect(await cleanUp(withGap(denied, THERE).account, RUN)).toMatchObject({
        result: 'incomplete',
        gone: [],
      });
    },
  );
});

describe('exclude', () => {
  test('of a service that is denied leaves no gap, and is repeated in the verdict', async () => {
    const { account, dev, ours } = devAndProd();
    ours('role');
    account.denied = ['role', 'policy', 'instance-profile', 'oidc-provider'];
    const said = [];
    const report = (event) => said.push(event.result?.message);
    expect(await cleanUp(account, DEV, { exclude: ['iam'], report })).toMatchObject({
      result: 'clean',
      gone: [dev.vpc, dev.subnet, dev.node],
    });
    expect(said.at(-1)).toMatch(/exclud.*iam/);
  });

  test('of a kind or an id leaves just that, as no leak', async () => {
    const { account, ours } = devAndProd();
    const [key, volume] = [ours('kms-key'), ours('volume'), ours('volume')];
    const { result, spared } = await cleanUp(account, DEV, { exclude: ['kms-key', volume.id] });
    expect([result, idsOf(spared).sort()]).toEqual(['clean', [key.id, volume.id]]);
    expect([...account.resources.values()].filter(({ owner }) => owner.name === 'dev')).toEqual([
      key,
      volume,
    ]);
  });

  test("of a stack's member saves the stack too", async () => {
    const { account, dev, ours } = devAndProd();
    const stack = account.stack(dev, owned('dev'), [ours('role')]);
    await expectLeak(account, DEV, stack, /iam/, { exclude: ['iam'] });
  });
});

describe('what the first decision spares is not lost once its reason has been deleted', () => {
  test.each(['volume', 'bucket'])("a run's %s that has its host's name too", async (kind) => {
    const { account, dev, ours } = devAndProd();
    const ofRun = ours(kind, {}, runTags('e2e-5-1-suite-'));
    await expectLeak(account, DEV, ofRun, /e2e-5-1-suite-/);
    expect(account.resources.has(dev.vpc.id)).toBe(false);
    expect((await cleanUp(account, RUN)).gone).toContain(ofRun);
  });

  test("a living cluster's volume that has the name of a host which has gone", async () => {
    const account = newAccount();
    const run = account.cluster({ name: OURS, region: HERE, tags: runTags(OURS) });
    await expectLeak(account, DEV, account.add(run, 'volume', { ...owned('dev'), ...run.tags }), OURS);
  });

  test('an untagged security group that its stack retains in a VPC of the cluster', async () => {
    const { account, dev } = devAndProd();
    const inVpc = { vpcIds: [dev.vpc.id], typeInStack: 'AWS::EC2::SecurityGroup' };
    const group = account.add(dev, 'security-group', {}, inVpc);
    account.stack(dev, owned('dev'), [group], { retains: [group.id] });
    await expectLeak(account, DEV, group, /^is retained by/);
  });

  test('a role that tags select, while a cluster of its name lives in another region', async () => {
    const { account, ours } = devAndProd({ tags: TEAM });
    account.cluster({ name: 'dev', region: THERE });
    await expectLeak(account, BY_TEAM, ours('role', {}, TEAM), `^may belong to a cluster in ${THERE}`);
  });

  test("a run's role, while a machine of the same cluster runs in another region", async () => {
    const { account, dev, ours } = devAndProd({ tags: runTags(OURS) });
    const lender = account.network(account.owner({ region: THERE }), {});
    account.add(dev, 'instance', dev.tags, { ...inSubnet(lender), region: THERE });
    await expectLeak(account, DEV, ours('role', {}, dev.tags), `^may belong to a cluster in ${THERE}`);
  });

  test('the dry run shows all that goes, when tags take two clusters of one name', async () => {
    const account = newAccount();
    const dev = account.cluster({ name: 'dev', region: HERE, tags: TEAM });
    const lender = account.network(account.owner({ region: HERE }), {});
    account.add(dev, 'instance', { ...owned('dev'), ...TEAM }, inSubnet(lender));
    const volume = account.add(dev, 'volume', owned('dev'));
    const { planned } = await cleanUp(account, BY_TEAM, { dryRun: true });
    const { gone } = await cleanUp(account, BY_TEAM);
    expect(gone).toContain(volume);
    expect(idsOf(planned).sort()).toEqual(idsOf(gone).sort());
  });
});

describe('no wave starts on an old snapshot', () => {
  test('a keep tag that is set while a person reads the plan counts', async () => {
    const { account, dev } = devAndProd();
    const confirm = async () => Object.assign(dev.node.tags, KEEP) && true;
    expect((await cleanUp(account, DEV, { clients: { confirm } })).gone).toEqual([]);
  });

  test('a keep tag that is set after the first wave saves the rest', async () => {
    const { account, dev } = devAndProd();
    const { gone } = await cleanUp(account, DEV, { onWrite: () => Object.assign(dev.vpc.tags, KEEP) });
    expect(gone).toEqual([dev.node]);
  });
});

test('killed after any write and run again, it takes a volume that only its node showed to be ours', async () => {
  for (let killedAt = 1, isKilled = true; isKilled; killedAt++) {
    const account = newAccount();
    const dev = account.cluster({ name: 'dev', region: HERE, tags: providerOwned('dev') });
    account.add(dev, 'volume', { CSIVolumeName: 'pvc' }, attached(dev.node));
    let writes = 0;
    const memory = inMemory(account, () => ++writes === killedAt && memory.kill());
    await memory.clean(product, { selector: DEV });
    isKilled = writes >= killedAt;
    expect(await cleanUp(account, DEV)).toMatchObject({ result: 'clean', gone: account.all });
  }
});
