// Many configurations tag a network that they make as `shared` with its own cluster, and the AWS provider copies a
// cluster's tags onto a network that it only borrows. The two look alike, so a run notes beforehand which VPCs there are.
import { isOrExtends } from '../identity/names.js';
import { clusterInKey, TAG, type Tags } from '../identity/tags.js';
import { isVpc, type Resource } from './resource.js';

const LONGEST_VALUE = 256;

/** Should two ids end alike, a new VPC is taken for an earlier one, and stays. */
const endOf = (vpcId: string): string => vpcId.slice(-5);

/** None if there are too many VPCs for one tag. */
export function earlierVpcsTag(region: string, vpcIds: string[]): Tags {
  const value = [region, ...vpcIds.map(endOf).sort()].join('.');
  return value.length > LONGEST_VALUE ? {} : { [TAG.earlierVpcs]: value };
}

/** Whether it is, or lies in, a VPC that is newer than the note among its tags. */
export function isInNewVpc(resource: Resource, region: string): boolean {
  const [notedIn, ...earlier] = resource.tags[TAG.earlierVpcs]?.split('.') ?? [];
  const vpcIds = isVpc(resource) ? [resource.id] : (resource.vpcIds ?? []);
  return notedIn === region && vpcIds.length > 0 && !vpcIds.some((id) => earlier.includes(endOf(id)));
}

/** There, what has the run's tags is its cluster's own, though they say `shared`. */
export function ownedIfNew(resource: Resource, region: string): Resource {
  const cluster = resource.tags[TAG.cluster];
  if (cluster === undefined || !isInNewVpc(resource, region)) return resource;
  const tags = Object.entries(resource.tags).map(
    ([key, value]) =>
      [key, value === 'shared' && isOrExtends(clusterInKey(key) ?? '', cluster) ? 'owned' : value] as const,
  );
  return { ...resource, tags: Object.fromEntries(tags) };
}
