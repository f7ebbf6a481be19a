// Runs the whole of cleanup against a random account in memory, which is thousands of times faster than moto.
import { REPOSITORY } from './fixtures.js';
import { isTarget, randomAccount, REGIONS } from './random-account.js';

const patterns = new Map();
function matches(values, text) {
  const key = values.join('|');
  if (!patterns.has(key))
    patterns.set(key, new RegExp(`^(${key.replace(/[.()]/g, '\\$&').replaceAll('*', '.*')})$`));
  return text !== undefined && patterns.get(key).test(text);
}
const tagList = (tags) => Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));

function passes({ id, tags, vpcIds = [], heldBy = [] }, { Name, Values }, kind) {
  if (Name === 'tag-key') return Object.keys(tags).some((key) => matches(Values, key));
  if (Name.startsWith('tag:')) return matches(Values, tags[Name.slice(4)]);
  const ids = Name === kind.lookups.byId ? [id] : Name.endsWith('vpc-id') ? vpcIds : heldBy;
  return ids.some((one) => Values.includes(one));
}

/** Has every kind list and delete through the region that it is given. */
export function useMemory({ KINDS }) {
  for (const kind of KINDS) {
    const list = async (aws, filter) => aws.list(kind, filter);
    Object.assign(kind, {
      list,
      remove: async (aws, { id }) => aws.remove(id),
      slow: false,
      protectionOf: undefined,
    });
  }
}

/** Returns how the cleanup of one account ended, and each promise that it broke. */
export async function cleanRandomAccount({ cleanup, AwsError }, seed) {
  const account = randomAccount(seed);
  const { resources, selector } = account;
  const broken = [];
  const nameOf = ({ id, owner }) => `${id} of ${owner.name ?? `run ${owner.run}`}`;
  const holds = (holder, held) =>
    holder.holds?.includes(held.id) || holder.vpcIds?.includes(held.id) || held.heldBy?.includes(holder.id);

  let writes = 0;
  const coming = [];
  function wrote() {
    writes++;
    for (const { apply } of account.changes.filter(({ atWrite }) => atWrite === writes)) {
      const becomeTrue = apply();
      // The deletions of the same wave have been sent already.
      coming.push(new Promise((resolve) => setImmediate(() => resolve(becomeTrue?.()))));
    }
  }
  function remove(id) {
    const resource = resources.get(id);
    if (!resource) throw new AwsError('ec2:Delete', 'Invalid.NotFound', id);
    // AWS would not let it go, but the product must not count on that.
    if (!isTarget(account, resource.owner)) broken.push(`deleted ${nameOf(resource)}`);
    if ([...resources.values()].some((other) => holds(other, resource)))
      throw new AwsError('ec2:Delete', 'UnauthorizedOperation', 'it is in use');
    resources.delete(id);
    for (const other of resources.values()) {
      if (other.needs?.includes(id)) resources.delete(other.id);
      other.heldBy &&= other.heldBy.filter((holder) => holder !== id);
    }
    wrote();
  }
  function retag({ Resources: [id], Tags }, isRemoval) {
    const resource = resources.get(id);
    for (const { Key, Value } of resource ? Tags : []) {
      const borrower = isRemoval && account.owners.find(({ name }) => Key.endsWith(`/${name}`));
      if (!isTarget(account, borrower || resource.owner))
        broken.push(`changed ${Key} on ${nameOf(resource)}`);
      if (isRemoval) delete resource.tags[Key];
      else resource.tags[Key] = Value;
    }
    wrote();
  }

  function connectAws({ region }) {
    const all = () => [...resources.values()].filter((resource) => resource.region === region);
    const indexed = () => all().filter(({ isUnindexed }) => !isUnindexed);
    const calls = {
      GetCallerIdentity: () => ({ Account: '123456789012' }),
      GetAccountAuthorizationDetails: () => ({}),
      DescribeRegions: () => ({ Regions: REGIONS.map((RegionName) => ({ RegionName })) }),
      CreateTags: (input) => retag(input, false),
      DeleteTags: (input) => retag(input, true),
      DescribeTags: ({ Filters }) => ({
        Tags: indexed()
          .filter(({ id }) => /^\w+-/.test(id))
          .flatMap(({ id, tags }) => tagList(tags).map((tag) => ({ ...tag, ResourceId: id })))
          .filter((row) =>
            Filters.every(({ Name, Values }) =>
              matches(Values, { key: row.Key, value: row.Value }[Name] ?? row.ResourceId),
            ),
          ),
      }),
      GetResources: ({ TagFilters }) => ({
        ResourceTagMappingList: indexed()
          .filter(
            ({ kind, tags }) =>
              kind === 'bucket' &&
              TagFilters.every(({ Key, Values }) => Key in tags && (Values?.includes(tags[Key]) ?? true)),
          )
          .map(({ id, tags }) => ({ ResourceARN: id, Tags: tagList(tags) })),
      }),
      GetTagKeys: () => ({ TagKeys: indexed().flatMap(({ tags }) => Object.keys(tags)) }),
      GetTagValues: ({ Key }) => ({ TagValues: indexed().flatMap(({ tags }) => tags[Key] ?? []) }),
    };
    const send = async ({ constructor, input }) =>
      calls[constructor.name.replace(/^_|Command\d*$/g, '')](input);
    const list = (kind, filter) => {
      if (kind.name === account.denied)
        throw new AwsError('ec2:Describe', 'UnauthorizedOperation', kind.name);
      return all()
        .filter((resource) => resource.kind === kind.name && (!filter || passes(resource, filter, kind)))
        .map(({ id, tags, vpcIds, holds, heldBy, needs, createdAt }) => ({
          kind: kind.name,
          id,
          tags: { ...tags },
          vpcIds,
          holds,
          heldBy,
          needs,
          createdAt,
        }));
    };
    return { region, ec2: send, sts: send, iam: send, tagging: send, list, remove };
  }

  const result = await cleanup(
    { selector, regions: REGIONS, repository: REPOSITORY, timeoutMs: 600_000 },
    { connectAws, readRun: async (id) => account.runs[id] },
    { signal: new AbortController().signal, report: () => {} },
  );
  await Promise.all(coming);

  const isNeeded = ({ id }) =>
    result.kept.some((item) => item.id === id && item.why.startsWith('it is needed by'));
  const left = [...resources.values()].filter(
    // Once a re-run has begun, what has only the run's tags may be its own.
    (one) => isTarget(account, one.owner, true) && !isNeeded(one) && (one.owner.name || !account.hasRerun),
  );
  if (result.result === 'clean')
    broken.push(...left.map((resource) => `clean, but left ${nameOf(resource)}`));
  return { broken, result, deleted: result.deleted.length, changed: coming.length > 0 };
}

/** The totals for the seeds from `first` on. */
export async function cleanRandomAccounts(product, first, count) {
  const totals = { broken: [], clean: 0, deleted: 0, changed: 0 };
  let next = first;
  // A sweep spends most of its time on timers, so many run side by side.
  const work = async () => {
    for (let seed = next++; seed < first + count; seed = next++) {
      const { broken, result, deleted, changed } = await cleanRandomAccount(product, seed);
      totals.broken.push(...broken.map((text) => `seed ${seed}: ${text}`));
      totals.clean += Number(result.result === 'clean');
      totals.deleted += deleted;
      totals.changed += Number(changed);
    }
  };
  await Promise.all(Array.from({ length: 40 }, work));
  return totals;
}
