// Random accounts in which every resource has an `owner` that the generator chose. Nothing here reads a tag to decide that.
import { FUTURE, owned, PAST, providerOwned, REPOSITORY, shared } from './fixtures.js';

export const REGIONS = ['us-east-1', 'eu-west-1'];
const RUN_IDS = ['1', '10', '101'];
const KEEP = 'cluster-e2e/keep';
const OWNER_FORMS = [owned, providerOwned, (name) => ({ KubernetesCluster: name })];
const PREFIXES = {
  vpc: 'vpc-',
  subnet: 'subnet-',
  instance: 'i-',
  volume: 'vol-',
  'elastic-ip': 'eipalloc-',
  'security-group': 'sg-',
  'internet-gateway': 'igw-',
  'classic-load-balancer': 'loadbalancer/',
  bucket: 'arn:aws:s3:::b',
};

function dice(seed) {
  let state = Math.imul(seed, 2654435761);
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 2246822507) >>> 0) / 2 ** 32;
  };
  return { chance: (odds) => next() < odds, pick: (list) => list[Math.floor(next() * list.length)] };
}

/** `changes` are what may happen during the sweep. */
export function randomAccount(seed) {
  const { chance, pick } = dice(seed);
  const account = { resources: new Map(), owners: [], changes: [], runs: {}, made: 0 };
  const add = (owner, kind, tags, more = {}) => {
    const id = PREFIXES[kind] + (++account.made).toString(16).padStart(8, '0');
    const resource = { id, kind, owner, region: owner.region, tags: { ...tags }, ...more };
    account.resources.set(id, resource);
    return resource;
  };
  const ownerOf = (fields) => {
    account.owners.push({ region: chance(0.8) ? REGIONS[0] : REGIONS[1], tags: {}, ...fields });
    return account.owners.at(-1);
  };
  const network = (owner, tags) => {
    owner.vpc = add(owner, 'vpc', tags);
    owner.subnet = add(owner, 'subnet', tags, { vpcIds: [owner.vpc.id] });
    add(owner, 'internet-gateway', {}, { vpcIds: [owner.vpc.id] });
    add(owner, 'security-group', {}, { vpcIds: [owner.vpc.id] });
    return owner;
  };
  const inSubnet = ({ subnet }) => ({ vpcIds: subnet.vpcIds, holds: [subnet.id], createdAt: 10 });
  const attached = ({ id }) => ({ heldBy: [id], createdAt: 20 });

  function cluster(fields, host, lender) {
    const owner = ownerOf({ ...fields, host, ...((host ?? lender) && { region: (host ?? lender).region }) });
    const tags = { ...providerOwned(owner.name), ...owner.tags };
    owner.subnet = (host ?? lender ?? network(owner, tags)).subnet;
    if (host ?? lender) Object.assign(owner.subnet.tags, shared(owner.name));
    owner.node = add(owner, 'instance', { ...tags, MachineName: `${owner.namespace}/a` }, inSubnet(owner));
    add(owner, 'volume', {}, { ...attached(owner.node), needs: [owner.node.id], diesWith: owner.node.id });
    add(owner, 'volume', { CSIVolumeName: 'pvc' }, attached(owner.node));
    add(owner, 'classic-load-balancer', pick(OWNER_FORMS)(owner.name), inSubnet(owner));
    if (chance(0.5)) add(owner, 'elastic-ip', tags);
    if (chance(0.3)) add(owner, 'volume', pick(OWNER_FORMS)(owner.name), { region: pick(REGIONS) });
    if (chance(0.1)) add(owner, 'bucket', pick([tags, ...OWNER_FORMS.map((form) => form(owner.name))]));
    if (host) etcd(owner, host);
    if (host && owner.run)
      add(owner, 'classic-load-balancer', { ...owned(host.name), ...owner.tags }, inSubnet(host));
    return owner;
  }
  function etcd(owner, host) {
    const claim = {
      'kubernetes.io/created-for/pvc/name': `etcd-data-kmc-${owner.claimedAs ?? owner.name}-etcd-0`,
      'kubernetes.io/created-for/pvc/namespace': owner.namespace,
    };
    add(owner, 'volume', { ...owned(host.name), ...host.tags, ...claim });
  }
  const ofRun = (run, repository, expires) => ({
    run,
    repository,
    isExpired: expires === PAST,
    tags: { 'cluster-e2e/run': run, 'cluster-e2e/repository': repository, 'cluster-e2e/expires': expires },
  });
  function runCluster(run, attempt, leg, repository, host, lender) {
    const name = `e2e-${run}-${attempt}${leg === 'default' ? '' : `-${leg}`}-${host ? 'hosted' : 'standalone'}`;
    if (account.owners.some((other) => other.name === name)) return undefined;
    const isHostsRun = host?.run === run;
    const fields = ofRun(
      run,
      repository,
      isHostsRun ? host.tags['cluster-e2e/expires'] : pick([PAST, FUTURE]),
    );
    fields.tags['cluster-e2e/cluster'] = name;
    return cluster({ ...fields, name, attempt, leg, namespace: 'default' }, host, lender);
  }

  const lender = network(ownerOf({}), { team: 'network' });
  const platform = cluster({ name: 'platform' });
  const dev = cluster({ name: 'dev', namespace: 'a' }, chance(0.5) ? platform : undefined);
  if (chance(0.3)) cluster({ name: pick(['dev-2', 'xdev']) });
  if (chance(0.4)) etcd(ownerOf({ claimedAs: 'dev', namespace: 'b', region: platform.region }), platform);
  for (const run of RUN_IDS) account.runs[run] = { isCompleted: chance(0.4), attempt: 2 };
  for (let left = pick([1, 2, 3, 4]); left > 0; left--) {
    const leg = [
      pick(RUN_IDS),
      pick([1, 2]),
      pick(['default', 'arm']),
      chance(0.8) ? REPOSITORY : 'other/project',
    ];
    const place = pick([[], [], [platform], [undefined, lender]]);
    const made = runCluster(...leg, ...place);
    if (made?.vpc && chance(0.4)) runCluster(...leg, made);
  }
  const [clusters, ofRuns] = ['node', 'run'].map((field) => account.owners.filter((owner) => owner[field]));

  // What carries a run's tags and no cluster's name.
  for (const repository of [REPOSITORY, 'other/project'].filter(() => chance(0.3))) {
    const loose = ownerOf({
      ...ofRun(pick(RUN_IDS), repository, pick([PAST, FUTURE])),
      region: platform.region,
    });
    add(loose, 'elastic-ip', loose.tags);
    if (chance(0.5))
      add(loose, 'classic-load-balancer', { ...owned('platform'), ...loose.tags }, inSubnet(platform));
  }

  if (chance(0.3)) {
    const owner = pick(ofRuns);
    const place = { ...inSubnet(platform), region: platform.region };
    const node = add(owner, 'instance', { ...owner.tags, ...owned('platform') }, place);
    for (const tags of [owned('platform'), {}])
      add(platform, 'volume', { CSIVolumeName: 'pvc', ...tags }, attached(node));
    (owner.uses ??= []).push(platform);
  }
  const [one, other] = [pick(clusters), pick(clusters)];
  if (one !== other && one.region === other.region && chance(0.4)) {
    if (chance(0.5)) add(one, 'volume', { CSIVolumeName: 'pvc', ...owned(one.name) }, attached(other.node));
    else {
      add(one, 'instance', { ...owned(one.name), ...one.tags }, inSubnet(other));
      (one.uses ??= []).push(other.subnet.owner);
    }
  }

  const keep = (owner, where) => {
    const own = [...account.resources.values()].filter(
      (resource) => resource.owner === owner && where(resource),
    );
    const carrier =
      own.length > 0 && chance(0.85)
        ? pick(own)
        : add(owner, 'bucket', { ...providerOwned(owner.name), ...owner.tags });
    carrier.tags[KEEP] = FUTURE;
    return () => (owner.isKept = true);
  };
  // A volume that names no cluster is its node's only as long as it is attached.
  const isTraceable = ({ kind, tags, heldBy }) =>
    kind !== 'volume' ||
    Object.keys(tags).length > 1 ||
    account.resources.get(heldBy?.[0])?.owner.node?.id === heldBy?.[0];
  for (const owner of clusters.filter((each) => each !== platform && chance(0.12)))
    keep(owner, isTraceable)();

  // Each change returns what becomes true once the product has had a chance to see it.
  const victim = pick(ofRuns);
  account.changes = [
    () => keep(victim, ({ kind, tags }) => ['vpc', 'subnet'].includes(kind) && 'cluster-e2e/run' in tags),
    () => {
      if (account.resources.has(victim.node.id))
        add(victim, 'volume', owned(victim.name), { isUnindexed: true });
    },
    () => {
      if (!victim.vpc || !account.resources.has(victim.vpc.id)) return undefined;
      victim.vpc.tags['cluster-e2e/expires'] = FUTURE;
      return () => (victim.isExpired = false);
    },
    () => {
      if (account.selector.by !== 'abandoned') return;
      account.runs[victim.run] = {
        ...account.runs[victim.run],
        isCompleted: false,
        attempt: 3,
        hadCompleted: account.runs[victim.run].isCompleted,
      };
      const rerun = ownerOf({ run: victim.run, attempt: 3, repository: REPOSITORY, region: victim.region });
      add(rerun, 'volume', {
        'cluster-e2e/run': victim.run,
        ...(chance(0.5) && { 'cluster-e2e/repository': REPOSITORY }),
      });
      account.hasRerun = true;
    },
  ]
    .filter(() => chance(0.2))
    .map((apply) => ({ apply, atWrite: pick([1, 2, 3, 5, 8]) }));

  account.selector = pick([
    { by: 'run', runId: victim.run },
    { by: 'run', runId: victim.run, name: pick([undefined, victim.leg]), upToAttempt: pick([undefined, 1]) },
    { by: 'clusters', names: [pick([dev, ...clusters.filter((owner) => owner !== platform)]).name] },
    { by: 'abandoned' },
  ]);
  account.denied = chance(0.1) ? pick(Object.keys(PREFIXES).slice(0, -1)) : undefined;
  return account;
}

/**
 * Whether an owner is to go, by what the generator knows of it. With `isCertain` it is false where either answer
 * is right: a cluster that a kept one only has a machine in, or one whose run has been started again.
 */
export function isTarget(account, owner, isCertain = false) {
  const { selector, runs, owners } = account;
  const isOn = (guest, one) => guest.host === one || (isCertain && guest.uses?.includes(one));
  const isKept = (one, path = []) =>
    one.isKept ||
    owners.some((guest) => !path.includes(guest) && isOn(guest, one) && isKept(guest, [...path, one]));
  if ((owner.repository ?? REPOSITORY) !== REPOSITORY || isKept(owner)) return false;
  if (selector.by === 'clusters') return selector.names.includes(owner.name);
  if (owner.run === undefined) return false;
  if (selector.by === 'abandoned')
    return (
      owner.attempt !== 3 &&
      (owner.isExpired ||
        runs[owner.run].isCompleted ||
        (!isCertain && runs[owner.run].hadCompleted === true))
    );
  const isWhole = selector.name === undefined && selector.upToAttempt === undefined;
  const isInLeg =
    owner.leg && owner.leg === (selector.name ?? owner.leg) && owner.attempt <= (selector.upToAttempt ?? 2);
  return owner.run === selector.runId && (isWhole || isInLeg === true);
}
