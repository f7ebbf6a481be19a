import { present } from '../base/lists.js';
import { parseClusterName, type Leg } from '../identity/names.js';
import { TAG, type Tags } from '../identity/tags.js';
import { namesIn, runIdOf } from './claims.js';

export type Selector =
  | { by: 'run'; runId: string; name?: string; upToAttempt?: number }
  | { by: 'clusters'; names: string[] }
  | { by: 'tags'; tags: Tags }
  | { by: 'abandoned' };

/** A selector that needs no more judging: `abandoned` has become the names of clusters. */
export type Scope = Exclude<Selector, { by: 'abandoned' }>;

export function describeSelector(selector: Selector): string {
  switch (selector.by) {
    case 'run':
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
  const run = wholeRunOf(scope);
  return (run !== undefined && runIdOf(owner) === run) || selectsLeg(scope, parseClusterName(owner));
}

/** Whether a resource carries the very tags that the scope asks for, whoever owns it. */
export function hasAllTags(scope: Scope, tags: Tags): boolean {
  if (scope.by !== 'tags') return TAG.run in tags && tags[TAG.run] === wholeRunOf(scope);
  const wanted = Object.entries(scope.tags);
  return wanted.length > 0 && wanted.every(([key, value]) => tags[key] === value);
}

/** Whether tags say anything of what a selector may reach. A keep tag may be anybody's. */
export function concerns(selector: Selector, tags: Tags): boolean {
  if (selector.by === 'abandoned' || TAG.keep in tags) return true;
  if (selector.by === 'tags') return hasAllTags(selector, tags);
  const scope: Scope = selector.by === 'run' ? { by: 'run', runId: selector.runId } : selector;
  return hasAllTags(scope, tags) || namesIn(tags).some((name) => selectsCluster(scope, name));
}
