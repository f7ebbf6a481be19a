import type { Aws } from '../aws/client.js';
import { AwsError, unlessGone } from '../aws/errors.js';
import { present, unique } from '../base/lists.js';
import { isKept, TAG } from '../identity/tags.js';
import type { Inventory } from './inventory.js';
import { kindOf, KINDS } from './kinds/index.js';
import { Listing, recoverable } from './listing.js';
import type { Fates } from './fates.js';
import { isLive, type Kind, type Resource } from './resource.js';
import type { Selection } from './selection.js';
import type { Selector } from './selector.js';
import { rowsWithKeys } from './tag-index.js';
import { isUnsupported, taggedWith } from './unsupported.js';

export interface ListingOptions {
  /** Work is under way, so this is not the last word: kinds that hung are left out, and the tag index is believed. */
  isInterim?: boolean;
  /** Leaves out the kinds whose listing hung last time. */
  hurried?: boolean;
  /** Speaks for the kinds that cannot be listed, or that are listed late. */
  isDeleted?: (id: string, region: string) => boolean;
}

/** Lists one region again and again, and remembers what the next listing needs. */
export class RegionLister {
  listing: Listing;
  private previous: Fates | undefined;
  private options: ListingOptions = {};
  private readonly protections = new Map<string, string | undefined>();
  /** The keep and expiry tags that a plan has taken into account, as `id key value`. */
  private readonly known = new Set<string>();
  private readonly failedChecks = new Set<string>();

  constructor(
    readonly aws: Aws,
    private readonly hasGlobals: boolean,
  ) {
    this.listing = new Listing(aws, new Map<Kind, AwsError>(), hasGlobals);
  }

  async begin(selector: Selector, options: ListingOptions, pinned: string[]): Promise<void> {
    const hung = [...this.listing.failures].filter(
      ([, { trouble }]) => options.hurried && trouble === 'timeout',
    );
    this.listing = new Listing(this.aws, new Map(hung), this.hasGlobals);
    this.options = options;
    // Asking for these by id as well covers a tag index that lags behind a stamp.
    const expected = this.previous?.doomed.map(({ id }) => id).filter((id) => !this.isDeleted(id));
    await this.listing.search(selector, {
      alsoIds: [...(expected ?? []), ...pinned],
      isDirect: !options.isInterim,
    });
  }

  /** What has been listed so far, with `others`, which only their tags show. */
  inventory(others: Resource[]): Inventory {
    // What a failed listing showed before still keeps and holds things.
    const failed = [...this.listing.failures.keys()].map(({ name }) => name);
    this.listing.add(this.previous?.inventory.all.filter(({ kind }) => failed.includes(kind)) ?? []);
    const unreliable = [...failed, ...KINDS.filter(({ listsLate }) => listsLate).map(({ name }) => name)];
    return this.listing.inventory(
      ({ id, kind }) => !(unreliable.includes(kind) && this.isDeleted(id)),
      others,
    );
  }

  remember(fates: Fates): void {
    this.previous = fates;
    for (const mark of marksOf(fates.inventory.all)) this.known.add(mark);
  }

  /** After a pause, protections are asked for anew. */
  forget(): void {
    this.protections.clear();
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
   * A quick look for a tag with one of `keys` that no plan has seen. The indexes cover every kind but may
   * lag, so VPCs and the kinds that are about to go are also asked for keep tags themselves.
   */
  async hasNewMarks(keys: string[], kindNames: string[]): Promise<boolean> {
    const kinds = KINDS.filter(
      ({ name, lookups }) => lookups && (name === 'vpc' || kindNames.includes(name)),
    );
    const sources: Record<string, () => Promise<Resource[]>> = {
      index: () => rowsWithKeys(this.aws, keys),
      tagging: () => taggedWith(this.aws, [{ Key: TAG.keep }]),
      ...Object.fromEntries(
        kinds.map((kind) => [kind.name, () => kind.list(this.aws, { Name: 'tag-key', Values: [TAG.keep] })]),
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
    return fresh.length > 0;
  }

  /** What carries one of these keys among the kinds that cleanup cannot list. */
  async marked(keys: string[]): Promise<Resource[]> {
    const found = await Promise.all(keys.map((Key) => taggedWith(this.aws, [{ Key }])));
    for (const mark of marksOf(found.flat())) this.known.add(mark);
    return found.flat().filter(isUnsupported);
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
