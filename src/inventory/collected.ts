// What the places of a snapshot have collected, as its resources and its gaps.
import type { AwsError } from '../aws/errors.js';
import { UNSUPPORTED, type Gap, type Resource } from '../ownership/resource.js';
import { namesToExclude, serviceOfId } from './exclusions.js';
import { kindOf, KINDS } from './kinds/index.js';
import type { Place } from './place.js';

/** A failure in one of the `others`, which were not asked for, is no gap. It throws if the credentials were refused. */
export function collected(
  home: Place[],
  others: Place[],
  exclude: string[],
): { resources: Resource[]; gaps: Gap[] } {
  const all = [...home, ...others]
    .flatMap(({ resources }) => resources)
    .map((one) => ({
      ...one,
      isExamined: one.isExamined ?? isListedInFull(one),
      ...exclusionOf(one, exclude),
    }));
  const excluded = new Set(all.filter(({ isExcluded }) => isExcluded).map(({ id }) => id));
  const errors = home
    .flatMap(({ failures }) => failures)
    .flatMap(({ error, id = '' }) => (excluded.has(id) ? [] : error));
  const refusal = errors.find(({ trouble }) => trouble === 'credentials');
  if (refusal) throw refusal;

  const unlisted = [...exclude, ...errors.map(({ action }) => action.replace(/:.*/, ''))];
  const byAction = new Map(errors.map((error) => [error.action, error]));
  // AWS deletes some things while they are in use, such as a Lambda function's queue. So if the possible users could
  // not be read, such a thing counts as unread too, and stays even under the gap's exception for a run's cluster.
  const unread = KINDS.filter(({ actions }) => actions.some((action) => byAction.has(action)));
  const mayBeUsed = new Set(unread.flatMap(({ mayUse = [] }) => mayUse));
  const known = all.map((one) => (mayBeUsed.has(one.kind) ? { ...one, isExamined: false } : one));
  return { resources: withLeavingParts(known, unlisted), gaps: [...byAction.values()].map(gapOf) };
}

const USED_UNSEEN = new Set(KINDS.flatMap(({ mayUse = [] }) => mayUse));

/** Whether nothing more could be read of it, and AWS refuses to delete it while it is in use. */
function isListedInFull(resource: Resource): boolean {
  const kind = kindOf(resource);
  return (
    !kind || ('list' in kind && !('read' in kind) && !('examine' in kind) && !USED_UNSEEN.has(kind.name))
  );
}

function exclusionOf(resource: Resource, exclude: string[]): Partial<Resource> {
  if (exclude.length === 0) return {};
  const content = resource.contents?.find((name) => exclude.includes(name));
  return {
    isExcluded: namesToExclude(resource).some((name) => exclude.includes(name)),
    protection: resource.protection ?? (content && `would take ${content} along, which is excluded`),
  };
}

/** AWS removes a load balancer's interfaces a minute after it, and the Tagging API shows its listeners for longer. */
function withLeavingParts(resources: Resource[], unlisted: string[]): Resource[] {
  const wholes = new Map(
    resources.flatMap((one) =>
      [one.id, ...(one.aliases ?? [])].map((id) => [`${one.region ?? ''} ${id}`, one]),
    ),
  );
  return resources.flatMap((resource) => {
    const { partOf, region = '', kind } = resource;
    if (partOf === undefined || unlisted.includes(serviceOfId(partOf))) return resource;
    const whole = wholes.get(`${region} ${partOf}`);
    if (kind === UNSUPPORTED) return whole ? resource : [];
    return whole && whole.state !== 'deleting' ? resource : { ...resource, state: 'deleting' };
  });
}

const gapOf = ({ action, message, trouble }: AwsError): Gap => ({
  action,
  message,
  isDenied: trouble === 'denied',
  mayPass: trouble === 'throttled' || trouble === 'transient',
});
