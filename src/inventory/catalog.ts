import { parseArn, partitionOf } from '../aws/arns.js';
import type { Aws } from '../aws/client.js';
import { AwsError, recoverable, unlessGone } from '../aws/errors.js';
import { MINUTE } from '../base/duration.js';
import { unique } from '../base/lists.js';
import { namedFor, type Tags } from '../identity/tags.js';
import { kindOfId } from './kinds/index.js';
import type { Entry, Kind } from './resource.js';
import { concerns, namesToMatch, type Selector } from './selector.js';
import { taggedInServices } from './unsupported.js';

/** Up to this many of a kind are asked for their tags one by one. Of more, the Tagging API is asked. */
const FEW = 20;
/** The Tagging API may not show what is newer than this. */
const INDEX_LAG = 60 * MINUTE;

interface Contents {
  entries: Entry[];
  /** What the Tagging API shows, deleted resources too. */
  indexed: Map<string, Tags>;
  failure?: AwsError;
}

export interface Candidates {
  /** Each with the tags that it is believed to have. */
  ids: Map<string, Tags>;
  /** The kind could not be listed, so these are only what the Tagging API shows. */
  failure?: AwsError;
}

/** Says which resources are worth reading, among kinds whose listings have no tags, without a call for each. */
export class Catalog {
  private readonly contents = new Map<Kind, Promise<Contents>>();
  private readonly indexes = new Map<string, Promise<Map<string, Tags> | AwsError>>();
  /** What each resource itself has answered. A refusal is remembered too. */
  private readonly asked = new Map<string, Promise<Tags | AwsError | undefined>>();
  private readonly gone = new Set<string>();

  /** `regions` are those that are searched. */
  constructor(
    private readonly aws: Aws,
    private readonly kinds: Kind[],
    private readonly regions: string[],
  ) {}

  /** The next question is answered from new listings. */
  refresh(): void {
    for (const known of [this.contents, this.indexes, this.gone]) known.clear();
  }

  forget(): void {
    this.refresh();
    this.asked.clear();
  }

  markGone(id: string): void {
    this.gone.add(id);
  }

  /** All of a kind that its service has listed. */
  async idsOf(kind: Kind): Promise<string[]> {
    return (await this.contentsOf(kind)).entries.map(({ id }) => id);
  }

  async candidates(kind: Kind, selector: Selector): Promise<Candidates> {
    const { entries, indexed, failure } = await this.contentsOf(kind);
    const names = namesToMatch(selector);
    const untagged = entries.filter(({ tags }) => !tags);
    // A name proves nothing, but shows where to look for a tag that no index has yet.
    const similar = untagged.filter(({ id }) => names.some((name) => id.includes(name))).slice(0, 2 * FEW);
    const direct = new Map(
      await Promise.all(
        unique([...similar, ...untagged.filter(({ id }) => this.asked.has(id))]).map(
          async ({ id }) => [id, kind.isAlwaysRead ? undefined : await this.ask(kind, id)] as const,
        ),
      ),
    );
    const listed = new Map(entries.map(({ id, tags }) => [id, tags]));
    const ids = new Map<string, Tags>();
    for (const id of unique([...listed.keys(), ...indexed.keys()]).filter((one) => !this.gone.has(one))) {
      const own = direct.get(id);
      const known = listed.get(id) ?? { ...indexed.get(id), ...(own instanceof AwsError ? {} : own) };
      const tags = namedFor(kind.clusterInId?.(id), known);
      if ((kind.isAlwaysRead && listed.has(id)) || concerns(selector, tags)) ids.set(id, tags);
    }
    return { ids, failure };
  }

  private contentsOf(kind: Kind): Promise<Contents> {
    const contents = this.contents.get(kind) ?? this.load(kind);
    this.contents.set(kind, contents);
    return contents;
  }

  private async load(kind: Kind): Promise<Contents> {
    const isRegional = kind.scope === 'regional';
    // Begun at once, since some regional kind always needs it.
    if (isRegional) this.indexOf(this.aws.region).catch(() => undefined);
    const listed = (await kind.catalog?.(this.aws).catch(recoverable)) ?? [];
    const [entries, failure] = listed instanceof AwsError ? [[], listed] : [listed, undefined];
    const untagged = kind.isAlwaysRead ? [] : entries.filter(({ tags }) => !tags);
    const isFew = untagged.length <= FEW;

    const { home } = partitionOf(this.aws.region);
    const elsewhere = failure ? [home, ...this.regions] : untagged.map(({ region = home }) => region);
    const regions = isRegional ? [this.aws.region] : failure || !isFew ? unique(elsewhere) : [];
    const indexes = new Map(
      await Promise.all(regions.map(async (region) => [region, await this.indexOf(region)] as const)),
    );
    const indexed = new Map(
      [...indexes.values()]
        .flatMap((index) => (index instanceof AwsError ? [] : [...index]))
        .filter(([id]) => kindOfId(id) === kind),
    );

    const isUnindexed = ({ region = isRegional ? this.aws.region : home }: Entry): boolean =>
      !(indexes.get(region) instanceof Map);
    const recent = untagged
      .filter(({ id, createdAt = 0 }) => !indexed.has(id) && createdAt > Date.now() - INDEX_LAG)
      .sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0))
      .slice(0, FEW);
    const due = isFew ? untagged : unique([...recent, ...untagged.filter(isUnindexed)]);
    const answers = await Promise.all(due.map(({ id }) => this.ask(kind, id)));
    // A stranger's own policy may refuse us. Its tags are then taken from the index.
    const refused = due.flatMap((entry, i) =>
      answers[i] instanceof AwsError ? { entry, error: answers[i] } : [],
    );
    let unknown: AwsError | undefined;
    for (const { entry, error } of refused) {
      const index = await this.indexOf(entry.region ?? (isRegional ? this.aws.region : home));
      if (index instanceof AwsError) unknown = error;
      else if (index.has(entry.id)) indexed.set(entry.id, index.get(entry.id) ?? {});
    }
    return { entries, indexed, failure: failure ?? unknown };
  }

  private ask(kind: Kind, id: string): Promise<Tags | AwsError | undefined> {
    const read = async (): Promise<Tags | undefined> =>
      (await unlessGone(Promise.resolve(kind.read?.(this.aws, id))))?.tags;
    const answer = this.asked.get(id) ?? read().catch(recoverable);
    this.asked.set(id, answer);
    return answer;
  }

  private indexOf(region: string): Promise<Map<string, Tags> | AwsError> {
    const load = async (): Promise<Map<string, Tags> | AwsError> => {
      const services = unique(
        this.kinds
          .flatMap((kind) => ('read' in kind ? kind.arnTypes.slice(0, 1) : []))
          .map((type) => type.replace(/:.*/, '')),
      );
      const rows = await taggedInServices(
        region === this.aws.region ? this.aws : this.aws.inRegion(region),
        services,
      ).catch((error: unknown) => {
        // An organisation may forbid a region, which then answers as if the credentials were bad.
        if (error instanceof AwsError && region !== this.aws.region) return error;
        return recoverable(error);
      });
      if (rows instanceof AwsError) return rows;
      return new Map(
        rows.filter(({ id }) => ['', region].includes(parseArn(id).region)).map(({ id, tags }) => [id, tags]),
      );
    };
    const index = this.indexes.get(region) ?? load();
    this.indexes.set(region, index);
    return index;
  }
}
