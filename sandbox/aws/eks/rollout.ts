// How EKS gives a managed node group a new version: it adds nodes, drains the old ones, and then terminates them.
import type { Region } from '../region.js';
import { DELAYS } from '../settings.js';
import { ApiError, textsAt } from '../wire.js';
import type { Cluster, EksHooks, Nodegroup } from './model.js';
import { groupName, ownName, setImage } from './nodes.js';

/** If a node cannot be drained in time, the group goes back to what it was, and the error is the update's. */
export async function rollOut(
  region: Region,
  hooks: EksHooks,
  [cluster, nodegroup]: [Cluster, Nodegroup],
  version: string,
): Promise<void> {
  const client = region.clientOf('eks');
  const [AutoScalingGroupName, LaunchTemplateName] = [groupName(nodegroup), ownName(nodegroup)];
  const { desiredSize, maxSize } = nodegroup.scalingConfig;
  const describe = (path: string): Promise<string[]> =>
    client
      .query('autoscaling', 'DescribeAutoScalingGroups', { AutoScalingGroupNames: [AutoScalingGroupName] })
      .then((answer) => textsAt(answer, `AutoScalingGroups.${path}`));
  const configure = (extra: number): Promise<unknown> =>
    client.query('autoscaling', 'UpdateAutoScalingGroup', {
      AutoScalingGroupName,
      LaunchTemplate: { LaunchTemplateName, Version: '1' },
      MaxSize: maxSize + extra,
      DesiredCapacity: desiredSize + extra,
    });
  const keepOnly = async (kept: string[]): Promise<void> => {
    for (const InstanceId of await describe('Instances.InstanceId'))
      if (!kept.includes(InstanceId))
        await client.query('autoscaling', 'TerminateInstanceInAutoScalingGroup', {
          InstanceId,
          ShouldDecrementDesiredCapacity: true,
        });
    await configure(0);
  };

  const old = await describe('Instances.InstanceId');
  await setImage(region, nodegroup, version);
  await configure(old.length);
  const fresh = (await describe('Instances.InstanceId')).filter((id) => !old.includes(id));
  for (const id of fresh) await region.until(async () => (await hooks.nodes?.isReady(cluster, id)) ?? true);

  for (const id of old) {
    let isTimeUp = false;
    void region.pause(DELAYS.drain).then(() => (isTimeUp = true));
    const isEmpty = async (): Promise<boolean> => (await hooks.nodes?.drain(cluster, id)) ?? true;
    await region.until(async () => isTimeUp || (await isEmpty()));
    if (await isEmpty()) continue;
    for (const one of old) await hooks.nodes?.uncordon(cluster, one);
    await setImage(region, nodegroup, nodegroup.version);
    await keepOnly(old);
    throw new ApiError(
      'PodEvictionFailure',
      `Reached max retries while trying to evict pods from nodes in node group ${nodegroup.nodegroupName}`,
    );
  }
  await keepOnly(fresh);
  nodegroup.version = version;
}
