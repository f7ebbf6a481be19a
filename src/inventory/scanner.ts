import type { Aws } from '../aws/client.js';
import { AwsError } from '../aws/errors.js';
import { present, unique } from '../base/lists.js';
import { TAG } from '../identity/tags.js';
import { namesIn, runIdOf } from './claims.js';
import type { Inventory } from './inventory.js';
import { recoverable } from './listing.js';
import { decideFates, type FateRules, type Fates } from './fates.js';
import { marksOf, RegionLister, type ListingOptions } from './region-lister.js';
import { listRelated } from './related.js';
import type { Resource } from './resource.js';
import { selectAll, type Selection } from './selection.js';
import { selectsCluster, type Scope, type Selector } from './selector.js';
import { findUnsupported, taggedRoles } from './unsupported.js';

export interface Target extends Pick<FateRules, 'repository' | 'ignoreKeep' | 'volumesWillDetach'> {
  selector: Selector;
  /** For `abandoned`: which owners are, by this evidence. */
  abandonedAmong?: (evidence: Resource[]) => Promise<string[]>;
  /** Reads the clusters of a management cluster, whose tags count as those in AWS do. */
  readObjects?: () => Promise<Resource[]>;
  /** Also looks at the kinds that cleanup cannot delete. */
  includesUnsupported?: boolean;
  /** Leaves out the global kinds, which are otherwise listed with the first region. */
  isRegionalOnly?: boolean;
}

export interface RegionScan extends Fates {
  aws: Aws;
}

export interface Scan {
  regions: RegionScan[];
  scope: Scope;
  startedAt: number;
  /** Calls that failed. With any, the scan is incomplete. */
  failures: AwsError[];
  /** Whether IAM's roles could be read. A policy need not allow that. */
  hasRoles: boolean;
}

/** What is known by its tags alone, for each region, or why it is not. */
type Others = (Resource[] | AwsError)[];

/** Finds what a selector reaches in an account's regions, again and again. It changes nothing in AWS. */
export class Scanner {
  private readonly listers: RegionLister[];
  /** All that was ever listed, since the tags that show whose a resource is are deleted along the way. */
  private readonly seen = new Map<string, Resource>();
  private readonly pinned = new Map<string, Resource>();
  private objects: Resource[] = [];
  private kept: Others = [];
  private runs: Others | undefined;
  private roles: Resource[] | AwsError | undefined;
  private unsupported: Promise<Others> | undefined;
  private last: Scan | undefined;
  /** When the last scan ended. */
  settledAt = 0;

  constructor(
    regions: Aws[],
    private readonly target: Target,
  ) {
    this.listers = regions.map((aws, i) => new RegionLister(aws, i === 0 && !target.isRegionalOnly));
  }

  /** After a pause, nothing that was read before it is believed. */
  forget(): void {
    [this.runs, this.roles, this.unsupported] = [undefined, undefined, undefined];
    for (const lister of this.listers) lister.forget();
  }

  async scan(options: ListingOptions = {}): Promise<Scan> {
    const startedAt = Date.now();
    const { selector, readObjects } = this.target;
    const pinned = [...this.pinned.keys()];
    await Promise.all([
      ...this.listers.map((lister) => lister.begin(selector, options, pinned)),
      readObjects?.().then((objects) => (this.objects = objects)),
      this.readOthers(options),
    ]);
    return this.settle(startedAt, []);
  }

  /** Begins the search among the kinds that cleanup cannot delete, which takes many calls, so that a sweep can go on beside it. */
  searchUnsupported(): Promise<Others> {
    const { selector } = this.target;
    const { scope, regions: [first] = [] } = this.last ?? {};
    if (!scope || !first) return Promise.resolve([]);
    const names = unique([
      ...(scope.by === 'clusters' ? scope.names : []),
      ...[...this.seen.values()].flatMap(({ tags }) => namesIn(tags)),
    ]).filter((name) => selectsCluster(scope, name) || first.selection.takesCluster(name));
    const isOpenEnded = selector.by === 'run' || selector.by === 'abandoned';
    this.unsupported ??= this.inEach(({ aws }) => findUnsupported(aws, scope, names, isOpenEnded));
    // Its failure is reported when it is awaited.
    this.unsupported.catch(() => undefined);
    return this.unsupported;
  }

  /** The last scan, with what that search has found. */
  async withUnsupported(): Promise<Scan> {
    const found = await this.searchUnsupported();
    return this.settle(this.last?.startedAt ?? Date.now(), found);
  }

  /** Whether a keep tag or an expiry has been set since the last scan. `kinds` are those that are about to go. */
  async isOutdated(kinds: string[]): Promise<boolean> {
    const { selector, ignoreKeep, readObjects } = this.target;
    const keys = present([!ignoreKeep && TAG.keep, selector.by === 'abandoned' && TAG.expires]);
    if (keys.length === 0) return false;
    const before = marksOf(this.objects, keys);
    const changes = await Promise.all([
      ...this.listers.map((lister) => lister.hasNewMarks(keys, kinds)),
      readObjects?.().then((objects) => marksOf(objects, keys).some((mark) => !before.includes(mark))),
    ]);
    return changes.includes(true);
  }

  private inEach(list: (lister: RegionLister) => Promise<Resource[]>): Promise<Others> {
    return Promise.all(this.listers.map((lister) => list(lister).catch(recoverable)));
  }

  /** A keep tag or an expiry counts on a bucket or a role too, and so has to be known before anything goes. */
  private async readOthers({ hurried }: ListingOptions): Promise<void> {
    const { includesUnsupported, selector } = this.target;
    const [first] = this.listers;
    if (!includesUnsupported || !first) return;
    const hasHung = this.kept.some((found) => found instanceof AwsError && found.trouble === 'timeout');
    const runKeys = selector.by === 'abandoned' ? [TAG.run, TAG.expires] : [];
    [this.kept, this.runs, this.roles] = await Promise.all([
      hurried && hasHung ? this.kept : this.inEach((lister) => lister.marked([TAG.keep])),
      this.runs ?? this.inEach((lister) => lister.marked(runKeys)),
      this.roles ?? taggedRoles(first.aws).catch(recoverable),
    ]);
  }

  /** Selects, and lists what the selection leads to, until there is nothing more to ask. */
  private async settle(startedAt: number, unsupported: Others): Promise<Scan> {
    const { listers, roles = [] } = this;
    const others = listers.map((_, i) => [
      unsupported[i],
      this.runs?.[i],
      this.kept[i],
      i === 0 ? roles : [],
    ]);
    const queries = (): number => listers.reduce((sum, { listing }) => sum + listing.queries, 0);
    let inventories: Inventory[];
    let selections: Selection[];
    let asked: number;
    let rules: FateRules;
    do {
      asked = queries();
      inventories = listers.map((lister, i) =>
        lister.inventory((others[i] ?? []).flatMap((found) => (Array.isArray(found) ? found : []))),
      );
      rules = await this.rulesFor(inventories);
      selections = selectAll(inventories, rules);
      await this.lookAround(inventories, selections, rules.scope);
    } while (queries() > asked);

    const hasRoles = !(roles instanceof AwsError && roles.trouble === 'denied');
    const failures = others
      .flat()
      .filter((found): found is AwsError => found instanceof AwsError && (found !== roles || hasRoles));
    const regions = await Promise.all(
      listers.map(async (lister, i) => {
        const [inventory, selection] = [inventories[i] as Inventory, selections[i] as Selection];
        failures.push(...(await lister.addProtections(selection)));
        failures.push(...lister.listing.failures.values(), ...lister.listing.otherFailures);
        const fates = decideFates(inventory, rules, selection);
        lister.remember(fates);
        for (const { resource, origin } of fates.retaggings) if (origin) this.pinned.set(resource.id, origin);
        return { ...fates, aws: lister.aws };
      }),
    );
    for (const [key, resource] of this.keyed(inventories)) this.seen.set(key, resource);
    this.settledAt = Date.now();
    return (this.last = { regions, scope: rules.scope, startedAt, failures, hasRoles });
  }

  private keyed(inventories: Inventory[]): Map<string, Resource> {
    const lists = [...inventories.map(({ live }) => live), this.objects];
    return new Map(lists.flatMap((list, i) => list.map((resource) => [`${i} ${resource.id}`, resource])));
  }

  private async rulesFor(inventories: Inventory[]): Promise<FateRules> {
    const { selector, abandonedAmong } = this.target;
    const listed = this.keyed(inventories);
    const gone = [...this.seen].flatMap(([key, one]) =>
      listed.has(key) ? [] : { ...one, state: 'gone' as const },
    );
    return {
      ...this.target,
      scope:
        selector.by === 'abandoned'
          ? { by: 'clusters', names: (await abandonedAmong?.([...listed.values(), ...gone])) ?? [] }
          : selector,
      now: Date.now(),
      evidence: [...this.objects, ...gone],
      pinned: this.pinned,
      couldHide: (id) => this.listers.some(({ listing }) => listing.couldHide(id)),
    };
  }

  /** A keep or repository tag counts on any resource of a cluster, in any region, also on one that the selector does not reach. */
  private async lookAround(inventories: Inventory[], selections: Selection[], scope: Scope): Promise<void> {
    const related = this.listers.map(({ listing }, i) =>
      listRelated(listing, inventories[i] as Inventory, selections[i] as Selection),
    );
    const isSearched = (name: string): boolean =>
      this.target.selector.by === 'abandoned'
        ? name.startsWith('e2e-') || runIdOf(name) !== undefined
        : selectsCluster(scope, name);
    const all = unique(related.flatMap(({ names }) => names)).filter((name) => !isSearched(name));
    await Promise.all([
      ...related.map(({ listed }) => listed),
      ...this.listers.flatMap(({ listing }) => {
        const names = all.filter((name) => listing.isFirstTime(`cluster ${name}`));
        return names.length > 0 ? listing.search({ by: 'clusters', names }) : [];
      }),
    ]);
  }
}

/** One look at a cluster in one region, among the kinds that cleanup can delete. */
export async function scanCluster(
  aws: Aws,
  name: string,
  rules: Omit<Target, 'selector'> = {},
): Promise<RegionScan & Pick<Scan, 'failures'>> {
  const { regions, failures } = await new Scanner([aws], {
    ...rules,
    selector: { by: 'clusters', names: [name] },
  }).scan();
  return { ...(regions[0] as RegionScan), failures };
}
