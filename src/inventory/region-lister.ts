import { isArn, lastPartOf, partitionOf } from '../aws/arns.js';
import type { Aws } from '../aws/client.js';
import { AwsError, recoverable, unlessGone } from '../aws/errors.js';
import { present, unique } from '../base/lists.js';
import { isKept, namedFor, TAG } from '../identity/tags.js';
import { Catalog } from './catalog.js';
import { namesIn } from './claims.js';
import type { Fates } from './fates.js';
import { isGlobal, kindOf, kindOfId, KINDS } from './kinds/index.js';
import { Listing } from './listing.js';
import { isLive, UNSUPPORTED, type Kind, type Resource } from './resource.js';
import type { Selection } from './selection.js';
import type { Selector } from './selector.js';
import { StackFinder } from './stack-finder.js';
import { rowsWithKeys } from './tag-index.js';
import { isUnsupported, taggedWith } from './unsupported.js';

/** Of more resources that take a call each, only those that are about to go are read again before a wave. */
const MOST_READ_AGAIN = 30;

export interface ListingOptions {
  /** Work is under way, so this is not the last word: kinds that hung are left out, and the tag index is believed. */
  isInterim?: boolean;
  /** Leaves out the kinds whose listing hung last time. */
  hurried?: boolean;
  /** Speaks for the kinds that cannot be listed, or that are listed late. */
  isDeleted?: (id: string, region: string) => boolean;
}

/** Lists one region, or the global kinds, again and again, and remembers what the next listing needs. */
export class RegionLister {
  listing: Listing;
  options: ListingOptions = {};
  readonly stacks = new StackFinder();
  private readonly kinds: Kind[];
  private readonly catalog: Catalog;
  /** What is `related` is not reached, but names a cluster as the doomed do, and so a keep tag on it would count. */
  private previous: Record<'all' | 'doomed' | 'reached' | 'related', Resource[]> = {
    all: [],
    doomed: [],
    reached: [],
    related: [],
  };
  private readonly protections = new Map<string, string | undefined>();
  /** The keep and expiry tags that a plan has taken into account, as `id key value`. */
  private readonly known = new Set<string>();
  private readonly failedChecks = new Set<string>();

  /** `regions` are all that are searched. */
  constructor(
    readonly aws: Aws,
    private readonly scope: Kind['scope'],
    regions: string[],
  ) {
    this.kinds = KINDS.filter((kind) => kind.scope === scope);
    this.catalog = new Catalog(aws, this.kinds, regions);
    this.listing = new Listing(aws, this.kinds, this.catalog);
  }

  async begin(selector: Selector, options: ListingOptions, pinned: string[]): Promise<void> {
    // A denial is not asked about again while work is under way, since it would not help that work.
    const skipped = [...this.listing.failures].filter(
      ([{ isOptional }, { trouble }]) =>
        (options.hurried && trouble === 'timeout') ||
        (options.isInterim && isOptional && trouble === 'denied'),
    );
    const mayPass = [...this.listing.failures.values()].some(({ trouble }) => trouble !== 'denied');
    if (!options.isInterim || mayPass) this.catalog.refresh();
    this.listing = new Listing(this.aws, this.kinds, this.catalog, new Map(skipped));
    this.options = options;
    // Asking for these by id as well covers a tag index that lags behind a stamp.
    const expected = [...this.previous.doomed, ...this.previous.reached.filter(({ id }) => isArn(id))]
      .map(({ id }) => id)
      .filter((id) => !this.isDeleted(id));
    await this.listing.search(selector, {
      alsoIds: [...expected, ...pinned],
      isDirect: !options.isInterim,
    });
  }

  /** What has been listed so far, with those of `rows` from the Tagging API that no listing can show. */
  resources(rows: Resource[]): Resource[] {
    const { listing } = this;
    // What a failed listing showed before still keeps and holds things.
    const failed = [...listing.failures.keys()].map(({ name }) => name);
    listing.add(
      this.previous.all.filter(
        ({ id, kind }) => failed.includes(kind) && !listing.has(id) && (!isArn(id) || listing.couldHide(id)),
      ),
    );
    const unreliable = [...failed, ...KINDS.filter(({ listsLate }) => listsLate).map(({ name }) => name)];
    const unlisted = rows.filter((row) => {
      // EC2's own index speaks for its kinds.
      const isHidden = !row.id.includes(':ec2:') && !kindOfId(row.id) && listing.couldHide(row.id);
      return (isUnsupported(row) || isHidden) && !listing.has(lastPartOf(row.id));
    });
    const all = [
      ...listing.resources.filter(({ id, kind }) => !(unreliable.includes(kind) && this.isDeleted(id))),
      ...new Map(unlisted.map((row) => [row.id, row])).values(),
    ];
    for (const resource of all) if (!isGlobal(resource)) resource.region = this.aws.region;
    return all;
  }

  remember({ inventory, doomed, selection }: Fates): void {
    const own = (resources: Resource[]): Resource[] =>
      resources.filter((resource) => isGlobal(resource) === (this.scope === 'global'));
    const reached = [...selection.verdicts.values()].map(({ resource }) => resource);
    const names = new Set(doomed.flatMap(({ tags }) => namesIn(tags)));
    const related = own(inventory.live).filter(
      ({ id, tags }) => !selection.verdicts.has(id) && namesIn(tags).some((name) => names.has(name)),
    );
    this.previous = { all: own(inventory.all), doomed: own(doomed), reached: own(reached), related };
    for (const mark of marksOf(inventory.all)) this.known.add(mark);
  }

  /** After a pause, protections are asked for anew. */
  forget(): void {
    this.protections.clear();
    this.catalog.forget();
    this.stacks.forget();
  }

  /** Known before anything is deleted, since a protected instance also keeps its network. */
  async addProtections({ verdicts }: Selection): Promise<AwsError[]> {
    const selected = [...verdicts.values()].filter(
      ({ fate, resource }) => fate === 'selected' && resource.state !== 'deleting',
    );
    const failures = await Promise.all(
      selected.map(async ({ resource }) => {
        const kind = kindOf(resource);
        if (!kind?.protectionOf) return undefined;
        try {
          if (!this.protections.has(resource.id))
            this.protections.set(resource.id, await unlessGone(kind.protectionOf(this.aws, resource)));
          const protection = this.protections.get(resource.id);
          resource.obstacle = protection && `has ${protection}`;
          return undefined;
        } catch (error) {
          resource.obstacle = 'may be protected, which could not be checked';
          return recoverable(error);
        }
      }),
    );
    return present(failures);
  }

  /**
   * A quick look for a tag with one of `keys` that no plan has seen. The indexes cover nearly every kind but
   * may lag, so VPCs, what takes a call each, and the kinds that are `due` to go are also asked themselves.
   * So are the kinds that no index shows.
   */
  async hasNewMarks(keys: string[], due: Resource[]): Promise<boolean> {
    const kinds = this.kinds.filter(
      ({ name, lookups }) => lookups && (name === 'vpc' || due.some(({ kind }) => kind === name)),
    );
    const standing = this.previous.reached.filter(
      ({ id, state }) => state !== 'deleting' && !this.isDeleted(id),
    );
    const left = standing.filter((one) => kindOf(one)?.read !== undefined);
    const related = this.previous.related.filter((one) => kindOf(one)?.read !== undefined);
    const areFew = left.length + related.length <= MOST_READ_AGAIN;
    const isIndexDown = keys.some((key) => this.failedChecks.has(key));
    const unindexed = unique(present(standing.map(kindOf))).filter((kind) =>
      kind.read
        ? kind.isUnindexed && left.length > MOST_READ_AGAIN
        : !kind.lookups && (kind.isUnindexed ?? isIndexDown),
    );
    // The Tagging API shows IAM and Route 53 in one region, which need not be among those that are searched.
    const isUnread = !areFew || standing.some(({ kind }) => kind === UNSUPPORTED);
    const askHome = (): Promise<Resource[]> =>
      taggedWith(this.aws.inRegion(partitionOf(this.aws.region).home), [{ Key: TAG.keep }]).catch(
        (error: unknown) => {
          // An organisation may forbid that region.
          if (error instanceof AwsError) return [];
          throw error;
        },
      );
    const listAgain = (kind: Kind) => async (): Promise<Resource[]> =>
      (await kind.list?.(this.aws)) ??
      ((await kind.catalog?.(this.aws)) ?? []).map(({ id, tags = {} }) => ({ kind: kind.name, id, tags }));
    const dueIds = new Set(due.map(({ id }) => id));
    const readAgain = (resource: Resource) => async (): Promise<Resource[]> =>
      present([await unlessGone(Promise.resolve(kindOf(resource)?.read?.(this.aws, resource.id)))]);
    const sources: Record<string, () => Promise<Resource[]>> = {
      ...(this.scope === 'regional' && {
        index: () => rowsWithKeys(this.aws, keys),
        ...Object.fromEntries(keys.map((Key) => [Key, () => taggedWith(this.aws, [{ Key }])])),
      }),
      ...(this.scope === 'global' && isUnread && { home: askHome }),
      ...Object.fromEntries(
        kinds.map((kind) => [
          kind.name,
          async () => (await kind.list?.(this.aws, { Name: 'tag-key', Values: [TAG.keep] })) ?? [],
        ]),
      ),
      ...Object.fromEntries(unindexed.map((kind) => [kind.name, listAgain(kind)])),
      ...Object.fromEntries(
        left
          .filter(({ id }) => left.length <= MOST_READ_AGAIN || dueIds.has(id))
          .concat(areFew ? related : [])
          .map((one) => [one.id, readAgain(one)]),
      ),
    };
    const answers = await Promise.all(
      Object.entries(sources).map(async ([name, list]) => {
        const found = this.failedChecks.has(name) ? [] : await list().catch(recoverable);
        if (!(found instanceof AwsError)) return marksOf(found.filter(isLive), keys);
        // A full listing says what the failure means.
        this.failedChecks.add(name);
        return [`${name} failed`];
      }),
    );
    const fresh = unique(answers.flat()).filter((mark) => !this.known.has(mark));
    for (const mark of fresh) this.known.add(mark);
    if (fresh.length > 0) this.catalog.refresh();
    return fresh.length > 0;
  }

  /** What the Tagging API shows with one of these keys. */
  async marked(keys: string[]): Promise<Resource[]> {
    const found = await Promise.all(keys.map((Key) => taggedWith(this.aws, [{ Key }])));
    for (const mark of marksOf(found.flat())) this.known.add(mark);
    return found
      .flat()
      .map((row) => ({ ...row, tags: namedFor(kindOfId(row.id)?.clusterInId?.(row.id), row.tags) }));
  }

  private isDeleted(id: string): boolean {
    return this.options.isDeleted?.(id, this.aws.region) ?? false;
  }
}

/** The keep and expiry tags that are in force. */
export function marksOf(resources: Resource[], keys: string[] = [TAG.keep, TAG.expires]): string[] {
  const now = Date.now();
  return resources.flatMap(({ id, tags }) =>
    keys.flatMap((key) => {
      const value = tags[key];
      return value !== undefined && isKept({ [TAG.keep]: value }, now) ? `${id} ${key} ${value}` : [];
    }),
  );
}
