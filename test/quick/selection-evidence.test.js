// Small accounts in which one resource is evidence about another.
import { describe, expect, test } from '@jest/globals';
import { Abandonment } from '../../src/inventory/abandoned.js';
import { Inventory } from '../../src/inventory/inventory.js';
import { selectAll } from '../../src/inventory/selection.js';

const NOW = Date.UTC(2026, 0, 1);
const KINDS = { vpc: 'vpc', i: 'instance', vol: 'volume', eipalloc: 'elastic-ip', sg: 'security-group' };
const KEEP = { 'cluster-e2e/keep': 'true' };
const RUN = { 'cluster-e2e/run': '5', 'cluster-e2e/repository': 'a/b', 'cluster-e2e/expires': '2020-01-01' };
const OURS = 'e2e-5-1-standalone';
const BY_RUN = { by: 'run', runId: '5' };

const named = (...names) => ({ by: 'clusters', names });
const owned = (name) => ({ [`kubernetes.io/cluster/${name}`]: 'owned' });
const ofRun = (name) => ({ ...RUN, 'cluster-e2e/cluster': name, ...owned(name) });
const make = (id, tags = {}, more = {}) => ({ id, kind: KINDS[id.split('-')[0]], tags, ...more });
const node = (id, tags, vpc = 'vpc-1') => make(id, tags, { vpcIds: [vpc], createdAt: 1 });
const etcd = (id, name, tags, namespace = 'ns') =>
  make(id, {
    ...tags,
    'kubernetes.io/created-for/pvc/name': `etcd-data-kmc-${name}-etcd-0`,
    'kubernetes.io/created-for/pvc/namespace': namespace,
  });

/** The fate of all that the scope reaches, by id. */
function fates(resources, scope, rules = {}) {
  const [{ verdicts }] = selectAll([new Inventory(resources)], {
    scope,
    repository: 'a/b',
    now: NOW,
    ...rules,
  });
  return Object.fromEntries([...verdicts].map(([id, { fate }]) => [id, fate]));
}

describe("a guest named dev, in a VPC that is not its host's", () => {
  const account = (vpc, tags) => [
    make('vpc-1'),
    make('vpc-2', owned('dev')),
    node('i-host', owned('platform')),
    node('i-guest', { ...owned('dev'), MachineName: 'ns/m', ...tags }, vpc),
    etcd('vol-etcd', 'dev', owned('platform')),
  ];

  // From vpc-2 nothing proves that the volume is this guest's, so the result cannot be clean.
  test.each([
    ['vpc-1', 'kept'],
    ['vpc-2', 'disputed'],
  ])('leaves its host and etcd volume from %s, as %s', (vpc, fate) => {
    expect(fates(account(vpc, KEEP), named('platform'))).toEqual({ 'i-host': fate, 'vol-etcd': fate });
  });

  test("takes its etcd volume when it lies beside the host, and not another namespace's", () => {
    const resources = [...account('vpc-1'), etcd('vol-theirs', 'dev', owned('platform'), 'theirs')];
    expect(fates(resources, named('dev'))).toMatchObject({ 'vol-etcd': 'selected', 'vol-theirs': 'spared' });
  });

  test('names the volume when nothing shows its host, even with a Cluster in that namespace', () => {
    const tags = { 'cluster-e2e/cluster': 'dev' };
    const evidence = [{ kind: 'cluster', id: 'Cluster ns/dev', tags, namespace: 'ns', vpcIds: ['vpc-2'] }];
    expect(fates(account('vpc-2'), named('dev'), { evidence })['vol-etcd']).toBe('disputed');
  });

  test('names both volumes when two hosts have the claim, until it is seen on one of them', () => {
    const rival = [node('i-other', owned('other')), etcd('vol-other', 'dev', owned('other'))];
    const both = (tags) => fates([...account('vpc-1', tags), ...rival], named('dev'));
    expect(both()).toMatchObject({ 'vol-etcd': 'disputed', 'vol-other': 'disputed' });
    expect(both({ ...owned('platform'), 'cluster-e2e/cluster': 'dev' })).toMatchObject({
      'vol-etcd': 'selected',
      'vol-other': 'spared',
    });
  });
});

describe("a keep tag beside a run's tags alone", () => {
  const legs = [
    make('vpc-1', ofRun(OURS)),
    node('i-1', ofRun(OURS)),
    node('i-2', ofRun('e2e-5-1-arm-standalone'), 'vpc-2'),
  ];
  const tags = { ...RUN, ...KEEP };

  test.each([
    make('vol-root', tags, { heldBy: ['i-1'] }),
    make('eipalloc-1', tags, { heldBy: ['i-1'] }),
    make('sg-1', tags, { vpcIds: ['vpc-1'] }),
  ])('on $id keeps the cluster that it is with, and no other', (kept) => {
    expect(fates([...legs, kept], BY_RUN)).toMatchObject({
      'vpc-1': 'kept',
      'i-1': 'kept',
      'i-2': 'selected',
    });
  });

  test.each([
    make('arn:aws:s3:::b', tags, { kind: 'unsupported' }),
    make('sg-1', { ...tags, ...owned('platform') }, { vpcIds: ['vpc-host'] }),
  ])("on $id, which is with none of the run's clusters, keeps them all", (kept) => {
    const resources = [...legs, make('vpc-host', owned('platform')), kept];
    expect(fates(resources, BY_RUN)).toMatchObject({ 'i-1': 'kept', 'i-2': 'kept' });
  });

  test("keeps nothing of ours if the run is another repository's", () => {
    const theirs = make('vol-1', { ...tags, 'cluster-e2e/repository': 'other/project' });
    expect(fates([...legs, theirs], BY_RUN)).toMatchObject({ 'i-1': 'selected', 'i-2': 'selected' });
  });
});

test('tags take nothing while a keep tag cannot be traced', () => {
  const tags = { team: 'x' };
  const resources = [
    node('i-1', { ...owned('dev'), ...tags }),
    node('i-2', tags),
    make('vol-root', KEEP, { kind: 'unsupported' }),
  ];
  const couldHide = (id) => id.startsWith('vol-');
  expect(fates(resources, { by: 'tags', tags }, { couldHide })).toEqual({
    'i-1': 'disputed',
    'i-2': 'disputed',
  });
});

describe("a host's tag on a guest's etcd volume", () => {
  const GUEST = 'e2e-5-1-hosted';
  const FOREIGN = { 'cluster-e2e/repository': 'other/project' };

  test.each([
    ['a keep tag that one node lacks', 'selected', KEEP, KEEP, KEEP],
    [
      'a keep tag with another value on the VPC',
      'selected',
      KEEP,
      { 'cluster-e2e/keep': '2099-01-01' },
      KEEP,
    ],
    ['a repository tag that one node lacks', 'selected', FOREIGN, FOREIGN, FOREIGN],
    ['a keep tag that only one node has', 'disputed', KEEP, {}, KEEP],
    ['a keep tag that only the VPC has', 'disputed', KEEP, KEEP, {}],
    ['a keep tag that the host lacks', 'kept', KEEP, {}, {}],
  ])('with %s, the guest is %s', (_name, fate, onVolume, onVpc, onNode) => {
    const host = owned('platform');
    const resources = [
      make('vpc-1', { ...host, ...onVpc }),
      node('i-host', { ...host, ...onNode }),
      node('i-bare', host),
      node('i-guest', ofRun(GUEST)),
      etcd('vol-etcd', GUEST, { ...host, ...onVolume }),
    ];
    expect(fates(resources, named(GUEST))).toEqual({ 'i-guest': fate, 'vol-etcd': fate });
  });
});

describe('tags in a borrowed VPC', () => {
  const scope = { by: 'tags', tags: { team: 'x' } };
  const tagged = { ...owned('dev'), ...scope.tags };
  const volume = (id, owner) =>
    make(id, { CSIVolumeName: 'pvc', ...owned(owner) }, { heldBy: ['i-1'], createdAt: 2 });
  const rest = [make('vpc-1'), volume('vol-1', 'dev'), volume('vol-theirs', 'platform')];

  test("take a node's volume of the same cluster", () => {
    expect(fates([...rest, node('i-1', tagged)], scope)).toEqual({ 'i-1': 'selected', 'vol-1': 'selected' });
  });

  test('leave that volume to a cluster that has another node', () => {
    expect(fates([...rest, node('i-1', tagged), node('i-2', owned('dev'))], scope)).toEqual({
      'i-1': 'selected',
    });
  });

  test("take a group's member of the same cluster", () => {
    const ids = ['i-1', 'i-theirs'];
    const group = make('asg/x', tagged, { kind: 'auto-scaling-group', holds: ids, neededBy: ids });
    const members = [node('i-1', owned('dev')), node('i-theirs', owned('platform'))];
    expect(fates([...rest, group, ...members], scope)).toEqual({
      'asg/x': 'selected',
      'i-1': 'selected',
      'vol-1': 'selected',
    });
  });
});

describe("a cluster named dev with a run's tags", () => {
  const tags = { ...RUN, ...owned('dev') };
  const dev = [make('vpc-1', tags), node('i-1', tags), node('i-bare', owned('dev'))];

  test.each([named('dev'), BY_RUN, named('(run 5 of a/b)')])(
    'goes with a node that lacks them: %j',
    (scope) => {
      expect(fates(dev, scope)).toEqual({ 'vpc-1': 'selected', 'i-1': 'selected', 'i-bare': 'selected' });
    },
  );

  test.each([
    ['in another VPC', [...dev.slice(0, 2), node('i-bare', owned('dev'), 'vpc-2')]],
    [
      'in a VPC that has them from a borrower',
      [make('vpc-1', { ...tags, 'kubernetes.io/cluster/guest': 'shared' }), ...dev.slice(1)],
    ],
    ['when no node has them', [dev[0], dev[2]]],
  ])("has no node that lacks them taken as the run's, %s", (_name, resources) => {
    expect(fates(resources, BY_RUN)['i-bare']).toBeUndefined();
  });

  test.each([
    ['2020-01-01', '2020-01-01', ['(run 5 of a/b)', 'dev']],
    ['2020-01-01', '2099-01-01', []],
    ['2099-01-01', '2020-01-01', []],
  ])('is abandoned by the later of %s on its VPC and %s on a volume', async (onVpc, onVolume, expected) => {
    const resources = [
      make('vpc-1', { ...tags, 'cluster-e2e/expires': onVpc }),
      node('i-1', tags),
      make('vol-1', { ...owned('dev'), 'cluster-e2e/repository': 'a/b', 'cluster-e2e/expires': onVolume }),
    ];
    expect(await new Abandonment({ repository: 'a/b' }).among(resources, NOW)).toEqual(expected);
  });
});

test("a host is not abandoned for the expiry on one of its load balancers' groups", async () => {
  const expired = { 'cluster-e2e/repository': 'a/b', 'cluster-e2e/expires': '2020-01-01' };
  const abandonedWith = (tags) =>
    new Abandonment({ repository: 'a/b', warn: () => {} }).among(
      [
        make('vpc-1', { ...owned('platform'), ...tags }),
        node('i-1', owned('platform')),
        node('sg-1', { ...owned('platform'), ...expired }),
      ],
      NOW,
    );
  expect([await abandonedWith({}), await abandonedWith(expired)]).toEqual([[], ['platform']]);
});

test("a host's keep tag on the subnet that it lends does not keep the borrower", () => {
  const fateWith = (keep) =>
    fates(
      [
        make('vpc-1', { ...owned('platform'), ...KEEP }),
        node('subnet-1', {
          ...ofRun(OURS),
          ...owned('platform'),
          [`kubernetes.io/cluster/${OURS}`]: 'shared',
          ...keep,
        }),
        node('i-1', ofRun(OURS)),
      ],
      BY_RUN,
    )['i-1'];
  expect([fateWith(KEEP), fateWith({ 'cluster-e2e/keep': 'for the guest' })]).toEqual(['selected', 'kept']);
});
