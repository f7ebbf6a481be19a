import { checkScale, checkUpgrade, chooseGroup, type Changes } from '../../../cluster/changes.js';
import type { KubeObject } from '../../../kube/objects.js';
import { partsIn } from './parts.js';
import { scalablesOf } from './scale.js';
import { spellingsOf, versionsIn } from './upgrade.js';

/** Refuses a change that the cluster of these manifests could not undergo. */
export function checkChanges(manifests: KubeObject[], { upgrade, scale }: Changes): void {
  const parts = partsIn(manifests);
  if (scale) {
    const { name, replicas } = chooseGroup(scalablesOf(parts), scale.group);
    checkScale(name, replicas, scale.to);
  }
  if (upgrade === undefined) return;
  const [{ nodes }, versions] = [spellingsOf(parts, upgrade), versionsIn(parts)];
  // With none, EKS chooses.
  if (versions.length > 0) checkUpgrade(versions, nodes);
}
