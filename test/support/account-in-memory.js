// An AWS account as plain data, against which the whole of cleanup runs thousands of times faster than against moto.
import { REPOSITORY } from './fixtures.js';
import { onVirtualClock } from './virtual-clock.js';

export const REGIONS = ['us-east-1', 'eu-west-1'];
export const ACCOUNT = '123456789012';
export const NOW = Date.UTC(2026, 0, 1);

const GLOBAL = /^(arn:aws:(iam|s3|route53):|records\/)/;
const IN_EC2 = /^[a-z-]+-[0-9a-f]+$/;
const CATALOG_HAS_TAGS = ['stack', 'role', 'hosted-zone', 'file-system'];
const NOT_IN_TAGGING_API = ['role', 'dns-records', 'auto-scaling-group'];

export const isGlobal = ({ id }) => GLOBAL.test(id);
export const holds = (holder, held) =>
  holder.holds?.includes(held.id) || holder.vpcIds?.includes(held.id) || held.heldBy?.includes(holder.id);

const tagList = (tags) => Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));

const [patterns, matchers] = [new Map(), new WeakMap()];
/** EC2's filters, in which `*` stands for any text. */
function matches(values, text) {
  if (!matchers.has(values)) {
    const key = values.join('|');
    if (!key.includes('*')) matchers.set(values, { test: (one) => values.includes(one) });
    else {
      if (!patterns.has(key))
        patterns.set(key, new RegExp(`^(${key.replace(/[.()]/g, '\\$&').replaceAll('*', '.*')})$`));
      matchers.set(values, patterns.get(key));
    }
  }
  return text !== undefined && matchers.get(values).test(text);
}

function passes({ id, tags, namedFor, vpcIds = [], heldBy = [], holds = [] }, { Name, Values }, kind) {
  if (Name === 'key-name') return namedFor !== undefined;
  if (Name === 'tag-key') return Object.keys(tags).some((key) => matches(Values, key));
  if (Name.startsWith('tag:')) return matches(Values, tags[Name.slice(4)]);
  const ids = Name === kind.lookups.byId ? [id] : Name.endsWith('vpc-id') ? vpcIds : [...heldBy, ...holds];
  return ids.some((one) => Values.includes(one));
}

function arnOf({ id, kind, region }) {
  if (id.startsWith('arn:')) return id;
  const place = `${region}:${ACCOUNT}`;
  const type = kind === 'endpoint-service' ? 'vpc-endpoint-service' : kind;
  return IN_EC2.test(id)
    ? `arn:aws:ec2:${place}:${type}/${id}`
    : `arn:aws:elasticloadbalancing:${place}:${id}`;
}

/**
 * `resources` have the fields of the product's own, a `region`, and perhaps `namedFor` (the cluster that its name gives),
 * `diesWith` (an id) and `isUnindexed`. The kinds that are `denied` cannot be listed or read, and `tagging` among them
 * is the Tagging API. `onWrite` hears of each change.
 */
export class AccountInMemory {
  constructor({ AwsError, NAMED_FOR }, { resources, denied = [], runs = {} }, onWrite = () => {}) {
    Object.assign(this, { AwsError, NAMED_FOR, resources, denied, runs, onWrite });
  }

  /** Has every kind work on the account that it is given, and returns nothing until the lazy clients have loaded. */
  static async install({ KINDS, eksClusterNames, stacksListing }) {
    for (const kind of KINDS) {
      const calls = {
        list: async ({ account, region }, filter) => account.list(kind, region, filter),
        catalog: async ({ account, region }) => account.catalog(kind, region),
        read: async ({ account, region }, id) => account.read(kind, region, id),
        relationsOf: async ({ account }, resource) => account.relationsOf(resource),
        remove: async ({ account }, { id }) => account.remove(id),
      };
      for (const name of Object.keys(calls)) if (name in kind) kind[name] = calls[name];
      kind.protectionOf = undefined;
      kind.inStack &&= { ...kind.inStack, physicalIdOf: undefined };
      kind.tagging &&= {
        add: async ({ account }, [{ id }], tags) => account.retag(id, tags, false),
        remove: async ({ account }, [{ id }], tags) => account.retag(id, tags, true),
      };
    }
    const empty = { service: () => async () => ({}) };
    await Promise.all([eksClusterNames(empty), stacksListing(empty)]);
  }

  /** Runs a cleanup that has `options`, and otherwise searches both regions. */
  clean({ cleanAccount }, options, report = () => {}, clients = {}) {
    return onVirtualClock(NOW, () =>
      cleanAccount(
        { regions: REGIONS, repository: REPOSITORY, timeoutMs: 600_000, maxVpcs: 100, ...options },
        {
          connectAws: ({ region }) => this.connect(region),
          provisioners: [],
          readRun: async (id) => this.runs[id],
          ...clients,
        },
        { signal: new AbortController().signal, report },
      ),
    );
  }

  where(isWanted) {
    const found = [];
    for (const resource of this.resources.values()) if (isWanted(resource)) found.push(resource);
    return found;
  }

  ofKind({ name, scope, actions }, region) {
    if (this.denied.includes(name)) throw new this.AwsError(actions[0], 'AccessDenied', name);
    return this.where((one) => one.kind === name && (scope === 'global' || one.region === region));
  }

  shown({ kind, id, tags, namedFor, vpcIds, holds, heldBy, needs, neededBy, members, ...rest }) {
    const { createdAt, obstacle, failure, servesRegion } = rest;
    const named = namedFor ? { ...tags, [this.NAMED_FOR]: namedFor } : { ...tags };
    const isLate = ['stack', 'policy', 'role'].includes(kind);
    const relations = { vpcIds, holds, neededBy, members, ...(!isLate && { heldBy, needs }) };
    return { kind, id, tags: named, createdAt, obstacle, failure, servesRegion, ...relations };
  }

  list(kind, region, filter) {
    return this.ofKind(kind, region)
      .filter((one) => !filter || passes(one, filter, kind))
      .map((one) => this.shown(one));
  }

  catalog(kind, region) {
    return this.ofKind(kind, region).map((one) => ({
      id: one.id,
      createdAt: one.createdAt,
      ...(CATALOG_HAS_TAGS.includes(kind.name) && { tags: this.shown(one).tags }),
      ...(kind.name === 'bucket' && { region: one.region }),
    }));
  }

  read(kind, region, id) {
    const found = this.ofKind(kind, region).find((one) => one.id === id);
    return found && this.shown(found);
  }

  /** EKS lists a cluster's node groups, IAM a role's profiles and a policy's roles, and CloudFormation a stack's importers. */
  relationsOf({ id }) {
    const resource = this.resources.get(id) ?? { id };
    const isListed = (one) => /^(eks-|instance-profile|role|stack)/.test(one.kind) && holds(one, resource);
    return { heldBy: this.where(isListed).map((one) => one.id), needs: resource.needs };
  }

  /** The resource, and all that AWS deletes with it. */
  withParts(resource) {
    const isPart = ({ id, diesWith }) => diesWith === resource.id || resource.members?.includes(id);
    return [resource, ...this.where(isPart).flatMap((part) => this.withParts(part))];
  }

  remove(id) {
    const resource = this.resources.get(id);
    if (!resource) throw new this.AwsError('ec2:Delete', 'Invalid.NotFound', id);
    this.onWrite({ removed: this.withParts(resource) });
    if (this.erase(resource)) return;
    // A stack fails only later. For the rest a denial stands in for "in use", which would be tried until the time-out.
    if (resource.kind !== 'stack') throw new this.AwsError('ec2:Delete', 'AccessDenied', 'it is in use');
    resource.failure = { why: 'in use', members: resource.members };
  }

  erase(resource) {
    const isHolder = (one) => holds(one, resource) && (!isGlobal(resource) || isGlobal(one));
    if (resource.obstacle || this.where(isHolder).length > 0) return false;
    const members = () => this.where(({ id }) => resource.members?.includes(id));
    while (members().some((member) => this.erase(member)));
    if (resource.members && (resource.members = members().map(({ id }) => id)).length > 0) return false;
    this.resources.delete(resource.id);
    for (const other of this.where(({ heldBy }) => heldBy?.includes(resource.id)))
      other.heldBy = other.heldBy.filter((holder) => holder !== resource.id);
    for (const part of this.where(({ diesWith }) => diesWith === resource.id)) this.erase(part);
    return true;
  }

  retag(id, tags, isRemoval) {
    const resource = this.resources.get(id);
    if (!resource) throw new this.AwsError('ec2:CreateTags', 'Invalid.NotFound', id);
    for (const [key, value] of Object.entries(tags))
      if (isRemoval) delete resource.tags[key];
      else resource.tags[key] = value;
    this.onWrite({ retagged: resource, keys: Object.keys(tags), isRemoval });
  }

  connect(region) {
    const homeOf = (one) => (one.kind !== 'bucket' && isGlobal(one) ? REGIONS[0] : one.region);
    const indexed = () =>
      this.where(
        (one) => !one.isUnindexed && !NOT_IN_TAGGING_API.includes(one.kind) && homeOf(one) === region,
      );
    const calls = {
      DescribeStackResources: ({ PhysicalResourceId }) => ({
        StackResources: this.where(
          (one) => one.kind === 'stack' && one.region === region && one.members.includes(PhysicalResourceId),
        ).map(({ id }) => ({ StackId: id })),
      }),
      GetCallerIdentity: () => ({ Account: ACCOUNT }),
      DescribeRegions: () => ({ Regions: REGIONS.map((RegionName) => ({ RegionName })) }),
      ListClusters: () => ({
        clusters: this.ofKind({ name: 'eks-cluster', actions: ['eks:ListClusters'] }, region).map(
          ({ namedFor }) => namedFor,
        ),
      }),
      DescribeTags: ({ Filters }) => {
        const Tags = [];
        for (const { id, tags } of indexed().filter((one) => IN_EC2.test(one.id)))
          for (const Key in tags) {
            const isMet = ({ Name, Values }) =>
              matches(Values, Name === 'key' ? Key : Name === 'value' ? tags[Key] : id);
            if (Filters.every(isMet)) Tags.push({ ResourceId: id, Key, Value: tags[Key] });
          }
        return { Tags };
      },
      GetResources: ({ TagFilters = [], ResourceTypeFilters: services }) => ({
        ResourceTagMappingList: indexed()
          .filter(({ tags }) =>
            TagFilters.every(({ Key, Values }) => Key in tags && (Values?.includes(tags[Key]) ?? true)),
          )
          .filter((one) => services?.includes(arnOf(one).split(':', 3)[2]) ?? true)
          .map((one) => ({ ResourceARN: arnOf(one), Tags: tagList(one.tags) }))
          .filter(({ Tags }) => Tags.length > 0),
      }),
      GetTagKeys: () => ({ TagKeys: [...new Set(indexed().flatMap(({ tags }) => Object.keys(tags)))] }),
      GetTagValues: ({ Key }) => ({ TagValues: indexed().flatMap(({ tags }) => tags[Key] ?? []) }),
    };
    const send = async ({ constructor, input }) =>
      calls[constructor.name.replace(/^_|Command\d*$/g, '')](input);
    const refuse = () => Promise.reject(new this.AwsError('tag:GetResources', 'AccessDenied', 'tagging'));
    const tagging = this.denied.includes('tagging') ? refuse : send;
    const inRegion = (other) => this.connect(other);
    return { account: this, region, ec2: send, sts: send, tagging, service: () => send, inRegion };
  }
}
