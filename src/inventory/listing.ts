import type { Aws } from '../aws/client.js';
import { AwsError } from '../aws/errors.js';
import { chunks, indexBy, present, unique } from '../base/lists.js';
import { isKept, TAG } from '../identity/tags.js';
import { Inventory } from './inventory.js';
import { KINDS, kindOfId } from './kinds/index.js';
import { MOST_FILTER_VALUES, unsupported, type Filter, type Kind, type Resource } from './resource.js';
import { concerns, type Selector } from './selector.js';
import { directFiltersFor, rowsWithKeys, taggedIds, tagsOfIds } from './tag-index.js';

/** Rules go with their groups. Spot requests and egress-only gateways are listed whole. */
const ACCOUNTED_FOR = /^(sgr|sir|eigw)-/;

/** Only a failure that leaves other calls a chance is recoverable. */
export function recoverable(error: unknown): AwsError {
  if (error instanceof AwsError && error.trouble !== 'credentials') return error;
  throw error;
}

/** One look at a region, built up from queries that are each made once. */
export class Listing {
  /** Kinds that could not be listed. While there are any, finding nothing proves nothing. */
  readonly failures: Map<Kind, AwsError>;
  readonly otherFailures: AwsError[] = [];
  private readonly found = new Map<string, Resource>();
  private readonly asked = new Set<string>();
  private readonly listedWhole = new Set<Kind>();
  /** Counts queries, so that a caller can tell when it has nothing new to ask. */
  queries = 0;

  constructor(
    private readonly aws: Aws,
    skipped: Map<Kind, AwsError>,
    private readonly hasGlobals: boolean,
  ) {
    this.failures = new Map(skipped);
  }

  /** `others` are known by their ARNs, and count unless the listing has them under their own ids. */
  inventory(isTrusted: (resource: Resource) => boolean, others: Resource[]): Inventory {
    const unlisted = others.filter(({ id }) => !this.found.has(id.slice(id.lastIndexOf('/') + 1)));
    const distinct = new Map(unlisted.map((resource) => [resource.id, resource]));
    return new Inventory([...[...this.found.values()].filter(isTrusted), ...distinct.values()]);
  }

  add(resources: Resource[]): void {
    for (const resource of resources) this.found.set(resource.id, resource);
  }

  /** Everything whose tags may concern the selector, and `alsoIds`. With `isDirect`, also what the tag index does not show yet. */
  async search(selector: Selector, { alsoIds = [] as string[], isDirect = false } = {}): Promise<void> {
    this.queries++;
    const filters = isDirect ? directFiltersFor(selector) : [];
    const direct = Promise.all(
      KINDS.filter(({ lookups }) => lookups).flatMap((kind) =>
        filters.map((filter) => this.query(kind, filter, ({ tags }) => concerns(selector, tags))),
      ),
    );
    // A keep tag can be on what names no cluster, such as the root volume of a guest's node.
    const indexed = async (): Promise<string[]> => {
      const keeping = this.isFirstTime('keep') ? rowsWithKeys(this.aws, [TAG.keep]) : [];
      const [ids, rows] = await Promise.all([taggedIds(this.aws, selector), keeping]);
      return [...ids, ...rows.filter(({ tags }) => isKept(tags, Date.now())).map(({ id }) => id)];
    };
    const byIndex = async (): Promise<unknown> => {
      const [ids] = await Promise.all([indexed().catch(recoverable), direct]);
      // Without the index each kind is listed whole, which is slower and just as complete.
      if (ids instanceof AwsError) return Promise.all(KINDS.map((kind) => this.whole(kind)));
      await this.byIds([...ids, ...alsoIds]);
      return this.byTagsAlone(ids);
    };
    await Promise.all([
      byIndex(),
      ...KINDS.filter(({ lookups }) => !lookups).map((kind) => this.whole(kind)),
    ]);
  }

  async byIds(ids: string[]): Promise<void> {
    const unknown = ids.filter((id) => !this.found.has(id));
    const byKind = indexBy(unknown, (id) => present([kindOfId(id)]));
    await Promise.all(
      [...byKind].map(([kind, values]) => this.byFilter(kind, kind.lookups?.byId ?? '', values)),
    );
  }

  async byFilter(kind: Kind, Name: string, values: string[]): Promise<void> {
    if (this.listedWhole.has(kind)) return;
    const fresh = [...new Set(values)].filter((value) => this.isFirstTime(`${kind.name} ${Name} ${value}`));
    await Promise.all(chunks(fresh, MOST_FILTER_VALUES).map((Values) => this.query(kind, { Name, Values })));
  }

  /** Whether a failed listing could be why this id was not found. */
  readonly couldHide = (id: string): boolean =>
    [...this.failures.keys()].some((kind) => {
      if (id.startsWith('loadbalancer/')) return kind.name.endsWith('load-balancer');
      return id.startsWith('sir-') ? kind.name === 'spot-request' : kind === kindOfId(id);
    });

  isFirstTime(question: string): boolean {
    return !this.asked.has(question) && Boolean(this.asked.add(question));
  }

  /** What no listing can show is still a leak if it is ours, and its tags may keep a whole cluster. */
  private async byTagsAlone(ids: string[]): Promise<void> {
    const unseen = unique(ids).filter(
      (id) => !this.found.has(id) && !ACCOUNTED_FOR.test(id) && (!kindOfId(id) || this.couldHide(id)),
    );
    const tagsById = await tagsOfIds(this.aws, unseen).catch(recoverable);
    if (tagsById instanceof AwsError) return void this.otherFailures.push(tagsById);
    for (const [id, tags] of tagsById) {
      this.add([
        {
          ...unsupported(id, tags),
          ...(kindOfId(id) && { obstacle: 'is of a kind that could not be listed' }),
        },
      ]);
    }
  }

  private async whole(kind: Kind): Promise<void> {
    if (this.listedWhole.has(kind)) return;
    this.listedWhole.add(kind);
    await this.query(kind);
  }

  private async query(kind: Kind, filter?: Filter, isWanted?: (found: Resource) => boolean): Promise<void> {
    if (this.failures.has(kind) || (kind.scope === 'global' && !this.hasGlobals)) return;
    this.queries++;
    try {
      this.add((await kind.list(this.aws, filter)).filter(isWanted ?? Boolean));
    } catch (error) {
      this.failures.set(kind, recoverable(error));
    }
  }
}
