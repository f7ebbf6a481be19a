import { formatDuration } from '../base/duration.js';
import { present } from '../base/lists.js';
import { isOrExtends, isSuitePrefix, parseClusterName, runPrefix, type Leg } from '../identity/names.js';
import { TAG, TAG_PREFIX, type Tags } from '../identity/tags.js';
import { namesIn, runIdOf } from './claims.js';

export type Selector =
  | {
      by: 'run';
      runId: string;
      name?: string;
      upToAttempt?: number;
      /** Narrows it to these clusters, their dotted names, and those under these suite prefixes. */ only?: string[];
    }
  | { by: 'clusters'; names: string[] }
  | { by: 'tags'; tags: Tags; includesShared?: boolean }
  | { by: 'prefix'; prefix: string; olderThanMs: number }
  | { by: 'abandoned' };

/** A selector that needs no more judging: `abandoned` and a prefix have become the names of clusters. */
export type Scope = Exclude<Selector, { by: 'abandoned' | 'prefix' }>;

export const isScope = (selector: Selector): selector is Scope =>
  selector.by !== 'abandoned' && selector.by !== 'prefix';

/** Names of one leg, with all that a user's command can make of them. */
export function selectorOfNames(names: string[]): Scope {
  const leg = parseClusterName(names[0] ?? '');
  return leg
    ? { by: 'run', runId: leg.runId, name: leg.name, upToAttempt: leg.attempt, only: names }
    : { by: 'clusters', names };
}

export function describeSelector(selector: Selector): string {
  switch (selector.by) {
    case 'run':
      if (selector.only)
        return `cluster ${selector.only.map((name) => (isSuitePrefix(name) ? `${name}...` : name)).join(', ')}`;
      return present([
        `run ${selector.runId}`,
        selector.name === undefined ? 'every leg' : `leg ${selector.name}`,
        selector.upToAttempt !== undefined && `up to attempt ${selector.upToAttempt}`,
      ]).join(', ');
    case 'clusters':
      return `cluster ${selector.names.join(', ')}`;
    case 'tags':
      return `everything tagged ${Object.entries(selector.tags)
        .map((pair) => pair.join('='))
        .join(' and ')}`;
    case 'prefix':
      return `clusters named ${selector.prefix}... and older than ${formatDuration(selector.olderThanMs)}`;
    case 'abandoned':
      return 'abandoned clusters';
  }
}

function selectsLeg(scope: Scope, leg: Leg | undefined): boolean {
  if (scope.by !== 'run' || leg?.runId !== scope.runId) return false;
  return (scope.name ?? leg.name) === leg.name && leg.attempt <= (scope.upToAttempt ?? Infinity);
}

/** The run's tag says nothing of leg or attempt, so it selects only when the run is not narrowed. */
const wholeRunOf = (scope: Scope): string | undefined =>
  scope.by === 'run' && scope.name === undefined && scope.upToAttempt === undefined ? scope.runId : undefined;

export function selectsCluster(scope: Scope, owner: string): boolean {
  if (scope.by === 'clusters') return scope.names.includes(owner);
  if (scope.by === 'run' && scope.only?.some((base) => isOrExtends(owner, base)) === false) return false;
  const run = wholeRunOf(scope);
  return (run !== undefined && runIdOf(owner) === run) || selectsLeg(scope, parseClusterName(owner));
}

/** Whether a resource carries the very tags that the scope asks for, whoever owns it. */
export function hasAllTags(scope: Scope, tags: Tags): boolean {
  if (scope.by !== 'tags') return TAG.run in tags && tags[TAG.run] === wholeRunOf(scope);
  const wanted = Object.entries(scope.tags);
  return wanted.length > 0 && wanted.every(([key, value]) => tags[key] === value);
}

/** The names of a selector's clusters, or what they start with. */
export function namesToMatch(selector: Selector): string[] {
  switch (selector.by) {
    case 'run':
      return [runPrefix(selector.runId)];
    case 'clusters':
      return selector.names;
    case 'tags':
      return [];
    case 'prefix':
      return [selector.prefix];
    case 'abandoned':
      return ['e2e-'];
  }
}

/** Whether a search by the selector finds all that names this owner. */
export function covers(selector: Selector, owner: string): boolean {
  if (selector.by === 'prefix') return owner.startsWith(selector.prefix);
  if (selector.by === 'abandoned') return owner.startsWith('e2e-') || runIdOf(owner) !== undefined;
  return selectsCluster(selector.by === 'run' ? { by: 'run', runId: selector.runId } : selector, owner);
}

/** Whether tags say anything of what a selector may reach. A keep tag may be anybody's. */
export function concerns(selector: Selector, tags: Tags): boolean {
  if (TAG.keep in tags) return true;
  if (selector.by === 'tags') return hasAllTags(selector, tags);
  if (selector.by === 'abandoned' && Object.keys(tags).some((key) => key.startsWith(TAG_PREFIX))) return true;
  if (selector.by === 'run' && tags[TAG.run] === selector.runId) return true;
  // What a run tagged with no repository may be the same run's.
  if (
    selector.by === 'clusters' &&
    TAG.run in tags &&
    selector.names.some((name) => runIdOf(name) === tags[TAG.run])
  )
    return true;
  return namesIn(tags).some((name) => covers(selector, name));
}
