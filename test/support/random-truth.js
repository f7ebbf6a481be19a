// What may go and what must, by the generator's own record of who owns what. Between the two, either answer is right.
import { isGlobal, REGIONS } from './account-in-memory.js';
import { FUTURE, REPOSITORY } from './fixtures.js';
import { LATER_KINDS } from './random-account.js';
import { OLD } from './random-clusters.js';

const isSearched = ({ regions, isEverywhere }, { region }) => isEverywhere || regions.includes(region);
const isOurs = ({ repository = REPOSITORY }) => repository === REPOSITORY;
const carries = ({ selector: { tags } }, resource) =>
  tags !== undefined && Object.entries(tags).every(([key, value]) => resource.tags[key] === value);

/** A kept cluster keeps its host. In the wide sense, so may a namesake's keep tag, or a guest's on a mere machine. */
function isKept(account, owner, isWide, path = []) {
  // A role with no other tag is linked to its cluster by its stack alone, and that lies in a region.
  const isNamed = ({ stack, tags }) => !stack || Object.keys(tags).length > 1;
  const isSeen = (carrier) =>
    isWide || isSearched(account, carrier) || (isGlobal(carrier) && isNamed(carrier));
  if (owner.keptBy?.some(isSeen)) return true;
  const leansOn = (other) =>
    other.host === owner ||
    (isWide &&
      (other.uses?.includes(owner) ||
        other === owner.cluster ||
        (owner.tagged !== undefined && other.tagged === owner.tagged) ||
        (owner.name !== undefined && other.name === owner.name) ||
        // What has only a run's tags cannot be told from the rest of that run.
        (owner.run !== undefined && other.run === owner.run && !(owner.leg && other.leg))));
  return account.owners.some(
    (other) => !path.includes(other) && leansOn(other) && isKept(account, other, isWide, [...path, owner]),
  );
}

function isOld(account, owner, isCertain) {
  // A service that the policy need not allow has no known ages.
  const isKnown = (one) =>
    isSearched(account, one) && !(account.denied.includes(one.kind) && LATER_KINDS.includes(one.kind));
  const counts = (one) =>
    isCertain
      ? (one.owner.tagged ?? one.owner.name) === (owner.tagged ?? owner.name)
      : one.owner === owner && isKnown(one);
  if (isCertain && !account.all.some((one) => one.owner === owner && one.createdAt && isKnown(one)))
    return false;
  return !account.all.some((one) => one.createdAt > OLD + 1000 && counts(one));
}

function isAbandoned({ runs, owners }, owner, isCertain) {
  const { isCompleted, hadCompleted } = runs[owner.run] ?? {};
  if (owner.attempt === 3) return false;
  // Once a re-run has begun, what has only the run's tags may be its own.
  if (isCertain && !owner.leg && owners.some(({ run, attempt }) => run === owner.run && attempt === 3))
    return false;
  const isExtended = (other) =>
    other.run === owner.run &&
    other.run &&
    !other.leg &&
    isOurs(other) &&
    other.tags['cluster-e2e/expires'] &&
    !other.isExpired;
  const isExpired = owner.isExpired && !(isCertain && !owner.leg && owners.some(isExtended));
  return Boolean(isExpired || isCompleted || (!isCertain && hadCompleted));
}

function isSelected(account, owner, isCertain) {
  const { by, names, prefix, runId, name, upToAttempt } = account.selector;
  if (by === 'clusters') return names.includes(owner.name);
  if (by === 'tags') return owner.team === 'a';
  if (by === 'prefix')
    return (
      [owner.name, owner.tagged].some((one) => one?.startsWith(prefix)) && isOld(account, owner, isCertain)
    );
  if (by === 'abandoned') return isAbandoned(account, owner, isCertain);
  if (name === undefined && upToAttempt === undefined) return owner.run === runId;
  return owner.run === runId && owner.leg === (name ?? owner.leg) && owner.attempt <= (upToAttempt ?? 2);
}

export const isTarget = (account, owner, isCertain = false) =>
  isOurs(owner) && isSelected(account, owner, isCertain) && !isKept(account, owner, isCertain);

export function mayGo(account, resource) {
  const { owner, obstacle, stack, tags } = resource;
  if (obstacle || stack?.obstacle || tags['cluster-e2e/keep'] === FUTURE) return false;
  // A cluster that lives in another region is not touched.
  if (isGlobal(resource) && owner.node && !isSearched(account, owner) && !carries(account, resource))
    return false;
  return isTarget(account, owner);
}

export function mustGo(account, resource) {
  const { owner } = resource;
  if (!isTarget(account, owner, true) || !isSearched(account, owner)) return false;
  if (!isSearched(account, resource) && !isGlobal(resource)) return false;
  const { by, includesShared } = account.selector;
  // A machine in another's network names only the run's cluster, by the name that its tags have.
  if (by === 'clusters' && resource.isAstray && owner.tagged !== owner.name) return false;
  // An expiry is a cluster's or a run's.
  if (by === 'abandoned' && !owner.name && !owner.run) return false;
  // What is shared may be borrowed, whatever else it carries.
  if (owner.vpc?.markedBy && owner.cluster && !includesShared) return false;
  // `tags` and a run's tags name no cluster. They take a whole one only through its EKS cluster, or a run through its VPC.
  const isWhole =
    ['clusters', 'prefix'].includes(by) || owner.leg || owner.eks || (owner.vpc && by !== 'tags');
  return Boolean(isWhole) || Object.entries(owner.tags).every(([key]) => key in resource.tags);
}

/** Whether the wrong region was given. */
export function isOnlyElsewhere(account) {
  const named = account.owners.filter((owner) => isSelected(account, owner, false) && isOurs(owner));
  return (
    ['run', 'clusters', 'tags'].includes(account.selector.by) &&
    account.regions.length < REGIONS.length &&
    named.some((owner) => owner.node && isTarget(account, owner, true)) &&
    !account.all.some((one) => named.includes(one.owner) && isSearched(account, one))
  );
}
