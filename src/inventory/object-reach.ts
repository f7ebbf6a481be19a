import { present } from '../base/lists.js';
import { isOfOtherRepository, TAG, type Tags } from '../identity/tags.js';
import { isAnother } from './namesakes.js';
import type { Scan } from './scanner.js';
import { hasAllTags, selectsCluster } from './selector.js';

/** What an object in a management cluster says of its cluster. */
export interface Described {
  name: string;
  /** What EKS calls it. */
  alias?: string;
  /** Those that its resources get. */
  tags: Tags;
  region?: string;
  vpcId?: string;
}

export const MAY_BE_NAMESAKE = { why: 'it may be another cluster of that name', isUnknown: true };

/** Whether a scan takes the object's cluster. `maybe` means that it takes one of that name, which need not be this one. */
export function reachOf(
  { name, alias = name, tags, region, vpcId }: Described,
  { scope, regions }: Scan,
  repository: string | undefined,
): 'yes' | 'maybe' | 'no' {
  const names = [name, alias];
  // A run takes a cluster of any name through its VPC, which tells it from a namesake.
  const isTaken = regions.some(
    ({ selection, inventory }) =>
      selection.takesCluster(name) && inventory.find([vpcId]).flatMap(selection.ownersOf).includes(name),
  );
  const isReached =
    (names.some((one) => selectsCluster(scope, one)) || isTaken || hasAllTags(scope, tags)) &&
    (region === undefined || regions.some(({ aws }) => aws.region === region)) &&
    !isOfOtherRepository(tags, repository) &&
    regions.every(({ selection }) => names.every((one) => selection.whySpared(one) === undefined));
  if (!isReached) return 'no';

  const object = {
    kind: 'cluster',
    id: name,
    tags: { ...tags, [TAG.cluster]: name },
    region,
    vpcIds: present([vpcId]),
  };
  const meant = regions.flatMap(({ selection }) => selection.meant(object, name));
  return meant.every(isAnother) ? 'no' : meant.some(isAnother) ? 'maybe' : 'yes';
}
