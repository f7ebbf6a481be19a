import { present } from '../../../base/lists.js';
import { nameOf, unmet } from '../../../kube/objects.js';
import type { FargateProfile, Replicated } from '../kinds.js';

/** `status.ready` turns true as soon as EKS's API is up, before the add-ons are there and nodes may join. */
export function eksPlaneState(plane: Replicated): string | undefined {
  return unmet(plane, 'Ready') ?? (plane.status?.ready ? undefined : 'not ready');
}

export const fargateObstacle = (profiles: FargateProfile[]): string | undefined =>
  present(
    profiles.map(
      (profile) =>
        !profile.status?.ready &&
        `AWSFargateProfile ${nameOf(profile)} is ${unmet(profile, 'Ready') ?? 'not ready'}`,
    ),
  )[0];
