import { indexBy, present, unique } from '../base/lists.js';
import { suitePrefixIn } from '../identity/names.js';
import { parseTime, TAG } from '../identity/tags.js';
import { readClaims } from './claims.js';
import { Inventory } from './inventory.js';
import type { Resource } from './resource.js';
import type { Selector } from './selector.js';

const newestOf = (resources: Resource[]): number =>
  present(resources.flatMap(({ createdAt, tags }) => [createdAt, parseTime(tags[TAG.newest])])).reduce(
    (a, b) => Math.max(a, b),
    0,
  );

/** Finds the clusters whose names start with a prefix, and whose newest resource of known age is old enough. */
export class Aged {
  /** Each with the time of its newest resource. What its controllers make while it goes does not make it young again. */
  readonly chosen = new Map<string, number>();
  private readonly warned = new Set<string>();

  constructor(
    private readonly selector: Extract<Selector, { by: 'prefix' }>,
    private readonly warn: (text: string) => void,
  ) {}

  /** Before anything has gone, each listing is judged anew. One that is not whole may lack a cluster's newest resource. */
  among(evidence: Resource[], isWhole: boolean, isUnderWay: boolean, now = Date.now()): string[] {
    if (!isUnderWay) this.chosen.clear();
    if (!isWhole) return [...this.chosen.keys()];
    const claims = readClaims(evidence);
    const owning = new Set(evidence.flatMap((one) => claims.of(one).owners));
    const named = (resource: Resource): string[] => {
      const { owners, hosts } = claims.of(resource);
      // What a suite tagged for none of its clusters may be any one's, so it is as new as the newest.
      const suites = present(owners.map(suitePrefixIn)).filter((prefix) => owning.has(prefix));
      return present([...owners, ...hosts, ...owners.map(claims.runOf), ...suites]);
    };
    const inventory = new Inventory(evidence);
    // What names nobody would go with its network, its instance or its stack.
    const around = (one: Resource): Resource[] => [
      ...inventory.vpcsOf(one),
      ...inventory.attachmentsOf(one),
      ...inventory.makersOf(one),
    ];
    const byOwner = indexBy(evidence, (resource) =>
      unique((named(resource).length > 0 ? [resource] : around(resource)).flatMap(named)),
    );
    for (const [owner, own] of byOwner) {
      if (
        this.chosen.has(owner) ||
        !claims.namesOf(owner).some((name) => name.startsWith(this.selector.prefix))
      )
        continue;
      // A VPC has no time of its own. What lies in it is no older, whoever that seems to belong to.
      const inside = (): Resource[] =>
        evidence.filter((one) => inventory.vpcsOf(one).some((vpc) => own.includes(vpc)));
      const newest = newestOf(own) || newestOf(inside());
      if (newest > 0 && newest < now - this.selector.olderThanMs) this.chosen.set(owner, newest);
      if (newest === 0 && !this.warned.has(owner)) {
        this.warned.add(owner);
        this.warn(`Nothing of ${owner} has a known age, so it stays. To delete it, give it as cluster-name.`);
      }
    }
    return [...this.chosen.keys()];
  }
}
