// How EKS gives a managed node group a new version: it adds nodes, drains the old ones, and then terminates them.
import type { Region } from '../region.js';
import { DELAYS } from '../settings.js';
import { ApiError, textAt, textsAt } from '../wire.js';
import type { Cluster, EksHooks, Nodegroup } from './model.js';
import { groupName, imageFor, ownName, templateData } from './nodes.js';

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
  const configure = (Version: string | undefined, extra: number): Promise<unknown> =>
    client.query('autoscaling', 'UpdateAutoScalingGroup', {
      AutoScalingGroupName,
      LaunchTemplate: { LaunchTemplateName, Version },
      MaxSize: maxSize + extra,
      DesiredCapacity: desiredSize + extra,
    });
  const keepOnly = async (kept: string[], Version: string | undefined): Promise<void> => {
    for (const InstanceId of await describe('Instances.InstanceId'))
      if (!kept.includes(InstanceId))
        await client.query('autoscaling', 'TerminateInstanceInAutoScalingGroup', {
          InstanceId,
          ShouldDecrementDesiredCapacity: true,
        });
    await configure(Version, 0);
  };

  const [old, [before]] = [await describe('Instances.InstanceId'), await describe('LaunchTemplate.Version')];
  const added = await client.ec2('CreateLaunchTemplateVersion', {
    LaunchTemplateName,
    LaunchTemplateData: { ...templateData.get(nodegroup), ImageId: await imageFor(region, version) },
  });
  const after = textAt(added, 'launchTemplateVersion.versionNumber');
  await configure(after, old.length);
  const fresh = (await describe('Instances.InstanceId')).filter((id) => !old.includes(id));
  for (const id of fresh) await region.until(async () => (await hooks.nodes?.isReady(cluster, id)) ?? true);

  for (const id of old) {
    let isTimeUp = false;
    void region.pause(DELAYS.drain).then(() => (isTimeUp = true));
    const isEmpty = async (): Promise<boolean> => (await hooks.nodes?.drain(cluster, id)) ?? true;
    await region.until(async () => isTimeUp || (await isEmpty()));
    if (await isEmpty()) continue;
    for (const one of old) await hooks.nodes?.uncordon(cluster, one);
    await keepOnly(old, before);
    throw new ApiError(
      'PodEvictionFailure',
      `Reached max retries while trying to evict pods from nodes in node group ${nodegroup.nodegroupName}`,
    );
  }
  await keepOnly(fresh, after);
  nodegroup.version = version;
}
