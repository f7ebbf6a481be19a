import type { Aws } from '../aws/client.js';
import { AwsError, recoverable } from '../aws/errors.js';
import { present, unique } from '../base/lists.js';
import { TAG } from '../identity/tags.js';
import { namesIn } from './claims.js';
import { decideAll, type FateRules, type Fates } from './fates.js';
import { shortfallsOf, type Shortfalls } from './gaps.js';
import { Inventory } from './inventory.js';
import { isGlobal } from './kinds/index.js';
import { MovedKeeps } from './moved-keeps.js';
import type { Elsewhere, ToClear } from './namesakes.js';
import { marksOf, RegionLister, type ListingOptions } from './region-lister.js';
import { listRelated } from './related.js';
import type { Resource } from './resource.js';
import { selectAll, type Selection } from './selection.js';
import { covers, isScope, selectsCluster, type Scope, type Selector } from './selector.js';
import { findUnsupported } from './unsupported.js';

export interface Target extends Pick<
  FateRules,
  'repository' | 'ignoreKeep' | 'volumesWillDetach' | 'newest'
> {
  selector: Selector;
  /** For `abandoned` and a prefix: the owners that it selects, by this evidence, which `isWhole` unless a listing failed. */
  ownersAmong?: (evidence: Resource[], isWhole: boolean) => string[] | Promise<string[]>;
  /** Reads the clusters of a management cluster, whose tags count as those in AWS do. */
  readObjects?: () => Promise<Resource[]>;
  /** Looks for namesakes and users in the regions that were not asked for. */
  lookElsewhere?: (wanted: ToClear) => Promise<Elsewhere>;
  /** Also looks at the kinds that cleanup cannot delete. */
  includesUnsupported?: boolean;
  /** Leaves out the global kinds, which are otherwise in every region's inventory. */
  isRegionalOnly?: boolean;
}

export interface RegionScan extends Fates {
  aws: Aws;
}

export interface Scan extends Shortfalls {
  regions: RegionScan[];
  scope: Scope;
  startedAt: number;
}

/** What is known by its tags alone, for each region, or why it is not. */
type Others = (Resource[] | AwsError)[];

/** Finds what a selector reaches in an account's regions, again and again. It changes nothing in AWS. */
export class Scanner {
  private readonly listers: RegionLister[];
  private readonly globals: RegionLister | undefined;
  /** All that was ever listed, since the tags that show whose a resource is are deleted along the way. */
  private readonly seen = new Map<string, Resource>();
  private readonly pinned = new Map<string, Resource>();
  private readonly ownKeeps = new Set<string>();
  /** The names of what was to go, which may be all that leads to the rest once that has gone. */
  private readonly taken = new Set<string>();
  private elsewhere: (ToClear & { found: Elsewhere }) | undefined;
  private readonly movedKeeps = new MovedKeeps();
  private objects: Resource[] = [];
  private kept: Others = [];
  private runs: Others | undefined;
  private unsupported: Promise<Others> | undefined;
  private last: Scan | undefined;
  /** When the last scan ended. */
  settledAt = 0;

  constructor(
    regions: Aws[],
    private readonly target: Target,
  ) {
    const names = regions.map(({ region }) => region);
    this.listers = regions.map((aws) => new RegionLister(aws, 'regional', names));
    this.globals =
      regions[0] && !target.isRegionalOnly ? new RegionLister(regions[0], 'global', names) : undefined;
  }

  private get everyLister(): RegionLister[] {
    return present([...this.listers, this.globals]);
  }

  /** After a pause, nothing that was read before it is believed. */
  forget(): void {
    [this.runs, this.elsewhere, this.unsupported] = [undefined, undefined, undefined];
    for (const lister of this.everyLister) lister.forget();
  }

  async scan(options: ListingOptions = {}): Promise<Scan> {
    const startedAt = Date.now();
    const { selector, readObjects } = this.target;
    const pinned = [...this.pinned.keys()];
    await Promise.all([
      ...this.everyLister.map((lister) => lister.begin(selector, options, pinned)),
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

  /** Whether a keep tag or an expiry has been set since the last scan. `due` is what is about to go. */
  async isOutdated(due: Resource[]): Promise<boolean> {
    const { selector, ignoreKeep, readObjects } = this.target;
    const keys = present([!ignoreKeep && TAG.keep, selector.by === 'abandoned' && TAG.expires]);
    if (keys.length === 0) return false;
    const before = marksOf(this.objects, keys);
    const changes = await Promise.all([
      ...this.everyLister.map((lister) => lister.hasNewMarks(keys, due)),
      readObjects?.().then((objects) => marksOf(objects, keys).some((mark) => !before.includes(mark))),
    ]);
    return changes.includes(true);
  }

  private inEach(list: (lister: RegionLister) => Promise<Resource[]>): Promise<Others> {
    return Promise.all(this.listers.map((lister) => list(lister).catch(recoverable)));
  }

  /** A keep tag or an expiry counts on any kind, and so has to be known before anything goes. */
  private async readOthers({ hurried }: ListingOptions): Promise<void> {
    const { includesUnsupported, selector } = this.target;
    if (!includesUnsupported) return;
    const hasHung = this.kept.some((found) => found instanceof AwsError && found.trouble === 'timeout');
    const runKeys = selector.by === 'abandoned' ? [TAG.run, TAG.expires] : [];
    [this.kept, this.runs] = await Promise.all([
      hurried && hasHung ? this.kept : this.inEach((lister) => lister.marked([TAG.keep])),
      this.runs ?? this.inEach((lister) => lister.marked(runKeys)),
    ]);
  }

  /** Selects, and lists what the selection leads to, until there is nothing more to ask. */
  private async settle(startedAt: number, unsupported: Others): Promise<Scan> {
    const { listers, everyLister } = this;
    const rowsIn = (found: Others[number] | undefined): Resource[] => (Array.isArray(found) ? found : []);
    const others = listers.map((_, i) => [unsupported[i], this.runs?.[i], this.kept[i]]);
    await Promise.all(
      listers.flatMap((lister, i) =>
        present([lister, this.globals]).map(({ listing }) => listing.byRows(rowsIn(this.kept[i]))),
      ),
    );
    const queries = (): number => everyLister.reduce((sum, { listing }) => sum + listing.queries, 0);
    let inventories: Inventory[];
    let selections: Selection[];
    let asked: number;
    let rules: FateRules;
    do {
      asked = queries();
      const { movedKeeps } = this;
      const regional = listers.map((lister, i) => lister.resources((others[i] ?? []).flatMap(rowsIn)));
      movedKeeps.read(regional.flat());
      const globals = this.globals?.resources([]).map(movedKeeps.apply) ?? [];
      inventories = regional.map((own) => new Inventory([...own.map(movedKeeps.apply), ...globals]));
      rules = await this.rulesFor(inventories);
      selections = selectAll(inventories, rules);
      await this.lookAround(inventories, selections);
    } while (queries() > asked || (await this.lookElsewhere(selections[0]?.toClear)));

    const unchecked = await Promise.all(
      listers.map((lister, i) => lister.addProtections(selections[i] as Selection)),
    );
    const regions = decideAll(inventories, rules, selections).map((fates, i) => {
      const lister = listers[i] as RegionLister;
      for (const one of present([lister, i === 0 && this.globals])) one.remember(fates);
      for (const { resource, origin } of fates.retaggings) if (origin) this.pinned.set(resource.id, origin);
      for (const id of fates.selection.ownKeeps) this.ownKeeps.add(id);
      for (const name of fates.doomed.flatMap(({ tags }) => namesIn(tags)))
        if (fates.selection.takesCluster(name)) this.taken.add(name);
      return { ...fates, aws: lister.aws };
    });
    const reached = selections.flatMap(({ verdicts }) =>
      [...verdicts.values()].flatMap(({ fate, resource }) =>
        fate === 'selected' || fate === 'disputed' ? resource : [],
      ),
    );
    const shortfalls = shortfallsOf(
      everyLister.map(({ listing }) => listing),
      reached,
    );
    shortfalls.failures.push(
      ...others.flat().filter((found) => found instanceof AwsError),
      ...unchecked.flat(),
    );
    for (const [key, resource] of this.keyed(inventories)) this.seen.set(key, resource);
    this.settledAt = Date.now();
    return (this.last = { ...shortfalls, regions, scope: rules.scope, startedAt });
  }

  /** Returns whether there is news. */
  private async lookElsewhere(wanted: ToClear | undefined): Promise<boolean> {
    const { names = [], resources = [] } = this.elsewhere ?? {};
    const asked = new Set(resources.map(({ id }) => id));
    const more = wanted?.resources.filter(({ id }) => !asked.has(id)) ?? [];
    const all = { names: unique([...names, ...(wanted?.names ?? [])]), resources: [...resources, ...more] };
    if (!this.target.lookElsewhere || (more.length === 0 && all.names.length === names.length)) return false;
    this.elsewhere = { ...all, found: await this.target.lookElsewhere(all) };
    return true;
  }

  private keyed(inventories: Inventory[]): Map<string, Resource> {
    const lists = [...inventories.map(({ live }) => live), this.objects.map(this.movedKeeps.apply)];
    return new Map(
      lists.flatMap((list, i) =>
        list.map((resource) => [`${isGlobal(resource) ? '' : i} ${resource.id}`, resource]),
      ),
    );
  }

  private async rulesFor(inventories: Inventory[]): Promise<FateRules> {
    const { selector, ownersAmong } = this.target;
    const listed = this.keyed(inventories);
    const gone = [...this.seen].flatMap(([key, one]) =>
      listed.has(key) ? [] : { ...one, state: 'gone' as const },
    );
    const isWhole =
      shortfallsOf(
        this.everyLister.map(({ listing }) => listing),
        [],
      ).failures.length === 0;
    return {
      ...this.target,
      scope: isScope(selector)
        ? selector
        : { by: 'clusters', names: (await ownersAmong?.([...listed.values(), ...gone], isWhole)) ?? [] },
      isByExpiry: selector.by === 'abandoned',
      now: Date.now(),
      evidence: [...this.objects.map(this.movedKeeps.apply), ...gone],
      pinned: this.pinned,
      ownKeeps: this.ownKeeps,
      regions: this.listers.map(({ aws }) => aws.region),
      elsewhere: this.elsewhere?.found,
      couldHide: (id) => this.everyLister.some(({ listing }) => listing.couldHide(id)),
    };
  }

  /** A keep or repository tag counts on any resource of a cluster, in any region, also on one that the selector does not reach. */
  private async lookAround(inventories: Inventory[], selections: Selection[]): Promise<void> {
    const related = this.listers.map((lister, i) =>
      listRelated(lister, this.globals?.listing, inventories[i] as Inventory, selections[i] as Selection),
    );
    const all = unique([...related.flatMap(({ names }) => names), ...this.taken]).filter(
      (name) => !covers(this.target.selector, name),
    );
    await Promise.all([
      ...related.map(({ listed }) => listed),
      ...this.everyLister.flatMap(({ listing, options }) => {
        const names = all.filter((name) => listing.isFirstTime(`cluster ${name}`));
        // The index is not the last word on a cluster that goes, however its name was learnt.
        const isDirect = !options.isInterim && names.some((name) => this.taken.has(name));
        return names.length > 0 ? listing.search({ by: 'clusters', names }, { isDirect }) : [];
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

/** The same for any selector. It throws if a listing failed. */
export async function scanOnce(aws: Aws, target: Target): Promise<RegionScan> {
  const { regions, failures } = await new Scanner([aws], target).scan();
  if (failures[0]) throw failures[0];
  return regions[0] as RegionScan;
}
