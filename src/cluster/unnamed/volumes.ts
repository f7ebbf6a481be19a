// Without `k8sTagClusterId`, the EBS driver tags a volume with no cluster's name.
import type { Aws } from '../../aws/client.js';
import { chunks, present } from '../../base/lists.js';
import { kubernetesClusterKey, ownersOf, TAG } from '../../identity/tags.js';
import { MOST_FILTER_VALUES, type listKind } from '../../inventory/kind.js';
import { ec2Tagging } from '../../inventory/kinds/ec2/common.js';
import { volume } from '../../inventory/kinds/ec2/volume.js';
import { fieldAt, nameOf, type Volume } from '../../kube/objects.js';
import { ebsIdOf } from '../../kube/storage.js';

/** Tags as the cluster's each EBS volume that its driver made for a claim, and that has no owner yet. */
export async function tagVolumes(
  all: Volume[],
  cluster: string,
  aws: Aws,
  list: typeof listKind,
): Promise<void> {
  // A volume that was brought in, as from a backup, is not named after the claim that has it now.
  const made = all.filter((one) => nameOf(one) === `pvc-${String(fieldAt(one, 'spec.claimRef.uid'))}`);
  const names = new Map(made.map((one) => [ebsIdOf(one), nameOf(one)]));
  for (const Values of chunks(present([...names.keys()]), MOST_FILTER_VALUES)) {
    const unowned = (await list(volume, aws, { Name: 'volume-id', Values })).filter(
      ({ id, tags }) =>
        tags.CSIVolumeName === names.get(id) && ownersOf(tags).length === 0 && !(TAG.run in tags),
    );
    if (unowned.length > 0) await ec2Tagging.add(aws, unowned, { [kubernetesClusterKey(cluster)]: 'owned' });
  }
}
