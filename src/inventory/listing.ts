import { isArn, typedName } from '../aws/arns.js';
import type { Aws } from '../aws/client.js';
import { AwsError, recoverable, unlessGone } from '../aws/errors.js';
import { chunks, indexBy, present, unique } from '../base/lists.js';
import { isKept, TAG, type Tags } from '../identity/tags.js';
import type { Catalog } from './catalog.js';
import { kindOf, kindOfId } from './kinds/index.js';
import { ownedIfNew } from './new-networks.js';
import {
  MOST_FILTER_VALUES,
  unsupported,
  UNSUPPORTED,
  type Filter,
  type Kind,
  type Resource,
} from './resource.js';
import { concerns, type Selector } from './selector.js';
import { directFiltersFor, rowsWithKeys, taggedIds, tagsOfIds } from './tag-index.js';

/** Rules go with their groups. Spot requests and egress-only gateways are listed whole. */
const ACCOUNTED_FOR = /^(sgr|sir|eigw)-/;

/** One look at a region, or at the global kinds, built up from queries that are each made once. */
export class Listing {
  /** Kinds that could not be listed. While there are any, finding nothing proves nothing. */
  readonly failures: Map<Kind, AwsError>;
  /** Resources that may not be read, by their ids. */
  readonly refusals = new Map<string, AwsError>();
  readonly otherFailures: AwsError[] = [];
  private readonly found = new Map<string, Resource>();
  private readonly aliases = new Set<string>();
  private readonly asked = new Set<string>();
  private readonly listedWhole = new Set<Kind>();
  /** Counts queries, so that a caller can tell when it has nothing new to ask. */
  queries = 0;

  constructor(
    readonly aws: Aws,
    readonly kinds: Kind[],
    readonly catalog: Catalog,
    skipped = new Map<Kind, AwsError>(),
  ) {
    this.failures = new Map(skipped);
  }

  get resources(): Resource[] {
    return [...this.found.values()];
  }

  has(id: string): boolean {
    return this.found.has(id) || this.aliases.has(id);
  }

  add(resources: Resource[]): void {
    for (const resource of resources) {
      this.found.set(resource.id, resource);
      for (const alias of resource.aliases ?? []) this.aliases.add(alias);
    }
  }

  /** Everything whose tags may concern the selector, and `alsoIds`. With `isDirect`, also what the tag index does not show yet. */
  async search(selector: Selector, { alsoIds = [] as string[], isDirect = false } = {}): Promise<void> {
    this.queries++;
    const inEc2 = this.kinds.filter(({ lookups }) => lookups);
    const filters = isDirect ? directFiltersFor(selector) : [];
    const isWanted = ({ tags }: Resource): boolean => concerns(selector, tags);
    const direct = Promise.all(
      inEc2.flatMap((kind) =>
        present([...filters, kind.lookups?.byName]).map((filter) => this.query(kind, filter, isWanted)),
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
      if (ids instanceof AwsError) return Promise.all(inEc2.map((kind) => this.whole(kind)));
      await this.byIds([...ids, ...alsoIds.filter((id) => !isArn(id))]);
      return this.byTagsAlone(ids);
    };
    await Promise.all([
      inEc2.length > 0 && byIndex(),
      this.byIds(alsoIds.filter(isArn)),
      ...this.kinds.map((kind) =>
        'read' in kind ? this.byCatalog(kind, selector) : kind.lookups ? undefined : this.whole(kind),
      ),
    ]);
  }

  /** All of a kind that `isAlwaysRead`. */
  every(kind: Kind): Promise<void> {
    return this.byCatalog(kind, { by: 'clusters', names: [] });
  }

  /** Ids of kinds that another listing has are passed over. */
  async byIds(ids: string[]): Promise<void> {
    const unknown = ids.filter((id) => !this.has(id));
    const byKind = indexBy(unknown, (id) => present([kindOfId(id)]));
    await Promise.all(
      [...byKind]
        .filter(([kind]) => this.kinds.includes(kind))
        .flatMap(([kind, values]) =>
          kind.lookups
            ? this.byFilter(kind, kind.lookups.byId, values)
            : values.map((id) => this.read(kind, id)),
        ),
    );
  }

  /** Reads what the Tagging API has shown. */
  async byRows(rows: Resource[]): Promise<void> {
    await Promise.all(
      rows.flatMap(({ id, tags }) => {
        const kind = kindOfId(id);
        return kind && this.kinds.includes(kind) ? this.read(kind, id, tags) : [];
      }),
    );
  }

  /** Adds the relations that take further calls. */
  async relationsOf(resources: Resource[]): Promise<void> {
    const add = async (resource: Resource): Promise<void> => {
      const kind = kindOf(resource);
      if (!kind?.relationsOf || !this.kinds.includes(kind) || !this.isFirstTime(`relations ${resource.id}`))
        return;
      this.queries++;
      const more = await unlessGone(kind.relationsOf(this.aws, resource)).catch(recoverable);
      if (more instanceof AwsError) this.add([{ ...resource, obstacle: `may be in use: ${more.message}` }]);
      else this.add([{ ...resource, ...more }]);
      if (more instanceof AwsError && more.trouble !== 'denied') this.otherFailures.push(more);
    };
    await Promise.all(resources.map(add));
  }

  async byFilter(kind: Kind, Name: string, values: string[]): Promise<void> {
    if (this.listedWhole.has(kind) || !this.kinds.includes(kind)) return;
    const fresh = [...new Set(values)].filter((value) => this.isFirstTime(`${kind.name} ${Name} ${value}`));
    await Promise.all(chunks(fresh, MOST_FILTER_VALUES).map((Values) => this.query(kind, { Name, Values })));
  }

  /** Whether a failed listing could be why this id was not found. */
  readonly couldHide = (id: string): boolean =>
    this.refusals.has(id) ||
    [...this.failures.keys()].some((kind) => {
      if (isArn(id))
        return kind.arnTypes.some((start) => typedName(id).startsWith(start)) && !this.isAbsent(id);
      if (id.startsWith('loadbalancer/')) return kind.name.endsWith('load-balancer');
      if (id.startsWith('autoScalingGroup/')) return kind.name === 'auto-scaling-group';
      return id.startsWith('sir-') ? kind.name === 'spot-request' : kind === kindOfId(id);
    });

  isFirstTime(question: string): boolean {
    return !this.asked.has(question) && Boolean(this.asked.add(question));
  }

  private isAbsent(id: string): boolean {
    return this.asked.has(`absent ${id}`);
  }

  private async byCatalog(kind: Kind, selector: Selector): Promise<void> {
    if (this.failures.get(kind)?.trouble === 'timeout') return;
    const { ids, failure } = await this.catalog.candidates(kind, selector);
    if (failure) this.failures.set(kind, failure);
    await Promise.all([...ids].map(([id, tags]) => this.read(kind, id, tags)));
  }

  /** What cannot be read is known by `tags` alone, if those are known. */
  private async read(kind: Kind, id: string, tags?: Tags): Promise<void> {
    if (!this.has(id) && this.isFirstTime(`read ${id}`)) {
      this.queries++;
      const hung = this.failures.get(kind);
      const found =
        hung?.trouble === 'timeout'
          ? hung
          : await unlessGone(Promise.resolve(kind.read?.(this.aws, id))).catch(recoverable);
      if (found instanceof AwsError) {
        this.refusals.set(id, found);
        if (found.trouble !== 'denied') this.failures.set(kind, found);
      } else if (found) {
        // An earlier answer under another of its ids may have its relations by now.
        if (!this.found.has(found.id)) this.add([found]);
      } else {
        this.asked.add(`absent ${id}`);
        this.catalog.markGone(id);
      }
    }
    const refusal = this.refusals.get(id);
    const known = this.found.get(id);
    // Two answers of an index can be of different ages, and either may have the keep tag.
    if (refusal && tags && (known?.kind === UNSUPPORTED || !this.has(id)))
      this.add([
        {
          ...unsupported(id, { ...known?.tags, ...tags }),
          obstacle: `could not be read without ${refusal.action}`,
        },
      ]);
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
    if (this.failures.has(kind) || !kind.list) return;
    this.queries++;
    try {
      const listed = await kind.list(this.aws, filter);
      this.add(listed.map((one) => ownedIfNew(one, this.aws.region)).filter(isWanted ?? Boolean));
    } catch (error) {
      this.failures.set(kind, recoverable(error));
    }
  }
}
