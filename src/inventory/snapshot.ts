// All of a decision's I/O, in three rounds. What mentions the target steers them, and no verdict does.
import type { Aws } from '../aws/client.js';
import { messageOf } from '../base/errors.js';
import { indexBy, present, summarise, unique } from '../base/lists.js';
import type { ReadRun } from '../github/runs.js';
import { parseClusterName } from '../identity/names.js';
import { TAG, type Tags } from '../identity/tags.js';
import { marksOf, namesIn, withClusterTags } from '../ownership/marks.js';
import { withMovedKeeps } from '../ownership/moved-keeps.js';
import { placeObject } from '../ownership/objects.js';
import { UNSUPPORTED, type Gap, type Resource, type Snapshot } from '../ownership/resource.js';
import { mentions, type Selector } from '../ownership/selector.js';
import { collected } from './collected.js';
import { serviceOf, type Kind } from './kind.js';
import { hasNoListing, isGlobalArn, KINDS } from './kinds/index.js';
import { Memo } from './memo.js';
import { nearTarget } from './near.js';
import { glanceElsewhere } from './other-regions.js';
import { Place } from './place.js';
import { readRuns } from './runs.js';
import { rowsWith, type Rows } from './tag-index.js';

export interface Sources {
  /** The regions that were asked for. */
  regions: Aws[];
  /** Opens another region. Without it, no other is looked at. */
  elsewhere?: (region: string) => Aws;
  /** Each gives some of a management cluster's objects. */
  objects?: (() => Promise<Resource[]>)[];
  readRun?: ReadRun;
  memo?: Memo;
}

export interface Search {
  selector: Selector;
  repository?: string;
  exclude?: string[];
  /** The keys of the user's own tags that name a cluster. */
  clusterTag?: string[];
}

export async function takeSnapshot(sources: Sources, search: Search): Promise<Snapshot> {
  const memo = sources.memo ?? new Memo();
  const rounds = new Rounds(sources, search, memo);
  await rounds.list();
  await rounds.addTagged();
  await rounds.readDetails();
  const snapshot = rounds.snapshot();
  if (search.selector.by !== 'abandoned' || !sources.readRun) return snapshot;
  return { ...snapshot, runs: await readRuns(snapshot, search.repository, sources.readRun, memo) };
}

const isStack = ({ name }: Kind): boolean => name === 'stack';

class Rounds {
  private readonly takenAt = Date.now();
  private readonly exclude: string[];
  private readonly kinds: Kind[];
  private readonly regionalKinds: Kind[];
  private readonly global: Place;
  private readonly searched: Place[];
  private others: Place[] = [];
  private silentRegions: string[] = [];
  private objects: Resource[] = [];
  private managementGaps: Gap[] = [];
  private isIndexed = true;

  constructor(
    private readonly sources: Sources,
    private readonly search: Search,
    private readonly memo: Memo,
  ) {
    this.exclude = search.exclude ?? [];
    this.kinds = KINDS.filter((kind) => !this.exclude.includes(serviceOf(kind)));
    this.regionalKinds = this.kinds.filter(({ scope }) => scope === 'regional');
    this.global = new Place(sources.regions[0] as Aws, memo);
    this.searched = sources.regions.map((aws) => new Place(aws, memo));
  }

  private get home(): Place[] {
    return [this.global, ...this.searched];
  }

  private readonly marked = (resource: Resource): Resource =>
    withClusterTags(resource, this.search.clusterTag ?? []);

  private resourcesOf(places: Place[]): Resource[] {
    return places.flatMap(({ resources }) => resources.map(this.marked));
  }

  /** Round 1: every kind is listed whole, with the tags, members and parts that listings leave out. */
  async list(): Promise<void> {
    const [elsewhere] = await Promise.all([
      glanceElsewhere(this.sources, this.regionalKinds, this.exclude, this.memo),
      this.readObjects(),
      listWhole(
        this.global,
        this.kinds.filter(({ scope }) => scope === 'global'),
      ),
      ...this.searched.flatMap((place) => [listWhole(place, this.regionalKinds), place.readMarks()]),
    ]);
    [this.others, this.silentRegions] = [elsewhere.answering, elsewhere.silent];
    if (this.resourcesOf(this.home).some((one) => mentions(this.search.selector, one)))
      await Promise.all(this.searched.map((place) => place.askAll(this.kinds.filter(isStack), 'read')));
  }

  /** Round 2: the Tagging API adds the kinds that cleanup cannot list. Another region with a trace of the target is listed whole. */
  async addTagged(): Promise<void> {
    const { selector } = this.search;
    const { near, names } = nearTarget([...this.resourcesOf(this.home), ...this.objects], selector);
    // Whoever these were made for may have a keep tag in another region, or a machine there that needs its role.
    const makers = [...near].map(marksOf);
    for (const name of present(makers.map(({ madeFor }) => madeFor))) names.add(name);
    const inNames = [...names].map((name) => parseClusterName(name)?.runId);
    const runIds = new Set(present([...makers.map(({ madeByRun }) => madeByRun), ...inNames]));
    const isWanted = (resource: Resource): boolean =>
      mentions(selector, resource) ||
      runIds.has(resource.tags[TAG.run] ?? '') ||
      namesIn(resource).some((name) => names.has(name));
    const areWanted = (tags: Tags): boolean => isWanted(this.marked({ kind: UNSUPPORTED, id: '', tags }));
    const given = Object.entries(selector.by === 'tags' ? selector.tags : {});
    const filters = given.length > 0 ? [given.map(([Key, value]) => ({ Key, Values: [value] }))] : [];

    const addRows = async (place: Place): Promise<void> => {
      const { aws, marks } = place;
      const isSearched = this.searched.includes(place);
      const keys = [...(isSearched ? [TAG.keep] : []), ...(this.search.clusterTag ?? [])];
      const byKey = keys.filter((key) => marks?.has(key)).map((Key) => [{ Key }]);
      const rows = marks && (await place.attempt(rowsWith(aws, marks, areWanted, [...filters, ...byKey])));
      if (isSearched && !rows) this.isIndexed = false;

      const shown = [
        ...unlistedMembersOf(near, aws.region),
        ...(this.memo.unlisted.get(aws.region) ?? []),
        ...(rows ?? []),
      ];
      this.memo.unlisted.set(aws.region, new Map(shown.filter(([arn]) => hasNoListing(arn))));
      const byPlace = indexBy(new Map(shown), ([arn]) => [isGlobalArn(arn) ? this.global : place]);
      const hasTrace = byPlace.get(place)?.some(([, tags]) => areWanted(tags)) === true;
      if (!isSearched && (hasTrace || this.resourcesOf([place]).some(isWanted)))
        await listWhole(place, this.regionalKinds);
      await Promise.all([...byPlace].map(([owner, own]) => owner.addRows(new Map(own), this.exclude)));
    };
    await Promise.all([...this.searched, ...this.others].map(addRows));
  }

  /** Round 3: what is near the target is examined, and whatever could use it is read, in any region for a global resource. */
  async readDetails(): Promise<void> {
    const all = [...this.resourcesOf([...this.home, ...this.others]), ...this.objects];
    const near = [...nearTarget(all, this.search.selector).near];
    const nearGlobal = near.filter(({ isGlobal }) => isGlobal);
    const farUsers = possibleUsersOf(nearGlobal, this.regionalKinds);

    const readAtHome = async (place: Place): Promise<void> => {
      const own =
        place === this.global ? nearGlobal : near.filter(({ region }) => region === place.aws.region);
      await Promise.all([
        place.examine(own),
        place.listNear(this.regionalKinds, { near: own, all, exclude: this.exclude }),
      ]);
      await readUses(place, possibleUsersOf(near, this.kinds));
    };
    const readElsewhere = async (place: Place): Promise<void> => {
      await place.list(farUsers);
      await readUses(place, farUsers);
    };
    await Promise.all([...this.home.map(readAtHome), ...this.others.map(readElsewhere)]);
  }

  snapshot(): Snapshot {
    const inAws = collected(this.home, this.others, this.exclude);
    const gaps = [...inAws.gaps, ...this.managementGaps];
    const objects = this.objects.map((one) =>
      placeObject({ ...one, isExamined: true }, inAws.resources, gaps.length === 0),
    );
    const failed = this.others.filter(({ failures }) => failures.length > 0);
    const regionsOf = (places: Place[]): string[] => places.map(({ aws }) => aws.region);
    const unasked = [...this.silentRegions, ...regionsOf(failed)].sort();
    return {
      takenAt: this.takenAt,
      regions: regionsOf(this.searched),
      resources: withMovedKeeps([...inAws.resources.map(this.marked), ...objects]),
      runs: new Map(),
      gaps,
      isIndexed: this.isIndexed,
      otherRegions: regionsOf(this.others.filter((place) => !failed.includes(place))),
      silence: unasked.length > 0 ? `${summarise(unasked, 20)} could not be asked` : undefined,
    };
  }

  private async readObjects(): Promise<void> {
    const answers = await Promise.allSettled((this.sources.objects ?? []).map((read) => read()));
    this.objects = answers.flatMap((one) => (one.status === 'fulfilled' ? one.value : []));
    const reasons = answers.flatMap((one) => (one.status === 'rejected' ? messageOf(one.reason) : []));
    this.managementGaps = unique(reasons).map((why) => ({
      message: `the management cluster may make things anew, as it cannot be read: ${why}`,
    }));
  }
}

/** Stacks are read later, and only if something mentions the target, since an account can have thousands. */
async function listWhole(place: Place, kinds: Kind[]): Promise<void> {
  await place.list(kinds);
  const wholes = kinds.filter((kind) => kind.readsAll !== undefined && !isStack(kind));
  await Promise.all([place.readTags(), place.askAll(wholes, 'read')]);
}

/** The members of a region's stacks that no listing shows. They need have no tags. */
function unlistedMembersOf(near: Set<Resource>, region: string): Rows {
  const members = [...near].flatMap((one) => (one.region === region ? (one.members ?? []) : []));
  return new Map(members.filter(hasNoListing).map((arn) => [arn, {}]));
}

/** A stack can have anything as its member. */
function possibleUsersOf(used: Resource[], kinds: Kind[]): Kind[] {
  const usedKinds = new Set(used.map(({ kind }) => kind));
  return kinds.filter((kind) =>
    isStack(kind) ? used.length > 0 : kind.mayUse?.some((one) => usedKinds.has(one)),
  );
}

async function readUses(place: Place, users: Kind[]): Promise<void> {
  await place.askAll(users, 'read');
  await place.askAll(users, 'readUses');
}
