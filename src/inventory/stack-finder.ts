import { AwsError, recoverable } from '../aws/errors.js';
import { indexBy, present } from '../base/lists.js';
import { STACK_ID_TAG } from '../identity/tags.js';
import { stacksListing } from './kinds/cloudformation/stack.js';
import { kindNamed, kindOf } from './kinds/index.js';
import type { Listing } from './listing.js';
import type { Resource } from './resource.js';

/** Finds the stacks, anybody's, that list selected resources. Not every member has a tag that says so. */
export class StackFinder {
  /** For each resource that has been asked about. */
  private readonly stacksOf = new Map<string, string[]>();
  /** For each stack that has been read. */
  private readonly membersOf = new Map<string, string[]>();

  forget(): void {
    this.stacksOf.clear();
    this.membersOf.clear();
  }

  async list(listing: Listing, selected: Resource[]): Promise<void> {
    await listing.byIds(present(selected.map(({ tags }) => tags[STACK_ID_TAG])));
    const kind = kindNamed('stack');
    const stacks = listing.failures.has(kind) ? [] : await listing.catalog.idsOf(kind);
    if (stacks.length === 0) return;

    const unknown = selected.filter(
      (one) => kindOf(one)?.inStack && one.kind !== 'stack' && !(STACK_ID_TAG in one.tags),
    );
    const unasked = unknown.filter(({ id }) => !this.stacksOf.has(id));
    const unread = stacks.filter((id) => !this.membersOf.has(id) && !listing.has(id));
    // Either way takes calls for each, so it is the shorter one.
    if (unread.length <= unasked.length) await listing.byIds(unread);
    else await Promise.all(unasked.map((resource) => this.ask(listing, resource)));
    for (const { id, members } of listing.resources) if (members) this.membersOf.set(id, members);

    const byMember = indexBy(this.membersOf.keys(), (id) => this.membersOf.get(id) ?? []);
    await listing.byIds(
      unknown.flatMap(({ id, aliases = [] }) => [
        ...(this.stacksOf.get(id) ?? []),
        ...[id, ...aliases].flatMap((name) => byMember.get(name) ?? []),
      ]),
    );
    // A stack that may not be read could list any of them.
    for (const id of unread) {
      const refusal = listing.refusals.get(id);
      if (refusal) listing.failures.set(kind, refusal);
    }
  }

  private async ask(listing: Listing, resource: Resource): Promise<void> {
    const physicalId = kindOf(resource)?.inStack?.physicalIdOf?.(resource) ?? resource.id;
    const stacks = await stacksListing(listing.aws, physicalId).catch(recoverable);
    if (stacks instanceof AwsError) listing.failures.set(kindNamed('stack'), stacks);
    else this.stacksOf.set(resource.id, stacks);
  }
}
