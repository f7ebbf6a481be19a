// What a managed node group makes in IAM, EC2 and Auto Scaling, and removes again.
import { present } from '../../../src/base/lists.js';
import { EC2 } from '../ec2-kinds.js';
import { tagsOf, type Region, type TagMap } from '../region.js';
import { tagList } from '../tag-rules.js';
import { ignoring, nodesAt, textAt, textsAt, type Xml } from '../wire.js';
import type { Cluster, Nodegroup } from './model.js';
import { managedUserData } from './user-data.js';

const uuidOf = ({ nodegroupArn }: Nodegroup): string => nodegroupArn.split('/').at(-1) ?? '';

/** Of its instance profile and its launch template. */
export const ownName = (nodegroup: Nodegroup): string => `eks-${uuidOf(nodegroup)}`;

export const groupName = (nodegroup: Nodegroup): string =>
  `eks-${nodegroup.nodegroupName}-${uuidOf(nodegroup)}`;

const roleOf = ({ nodeRole }: Nodegroup): string | undefined => nodeRole.split('/').at(-1);

const sizeOf = ({ scalingConfig: { minSize, maxSize, desiredSize } }: Nodegroup): object => ({
  MinSize: minSize,
  MaxSize: maxSize,
  DesiredCapacity: desiredSize,
});

const launchTemplates = new WeakMap<Nodegroup, { LaunchTemplateData: object }>();

/** EKS adds a version to the group's launch template. moto cannot launch a version with user data, so it is made anew. */
export async function setImage(region: Region, nodegroup: Nodegroup, version: string): Promise<void> {
  const [client, wanted] = [region.clientOf('eks'), launchTemplates.get(nodegroup)];
  const LaunchTemplateData = { ...wanted?.LaunchTemplateData, ImageId: await imageFor(region, version) };
  for (const template of region.where(EC2.launchTemplate, 'launchTemplateName', ownName(nodegroup)))
    await client.ec2('DeleteLaunchTemplate', { LaunchTemplateId: template.launchTemplateId });
  await client.ec2('CreateLaunchTemplate', { ...wanted, LaunchTemplateData });
}

/** EKS's image for a version that the sandbox has installed, or else one that runs its usual version. */
async function imageFor(region: Region, version: string): Promise<string> {
  const filter = { 'Filter.1.Name': 'name', 'Filter.1.Value.1': `amazon-eks-node-*-${version}-*` };
  return textAt(await region.ec2('DescribeImages', filter), 'imagesSet.imageId') ?? 'ami-00000001';
}

export async function addNodes(
  region: Region,
  cluster: Cluster,
  nodegroup: Nodegroup,
  usersTemplate: Xml | undefined,
): Promise<void> {
  const client = region.clientOf('eks');
  const name = ownName(nodegroup);
  const names = { 'eks:cluster-name': cluster.name, 'eks:nodegroup-name': nodegroup.nodegroupName };
  const tagged = (ResourceType: string, tags: TagMap): object[] =>
    Object.keys(tags).length > 0 ? [{ ResourceType, Tags: tagList(tags) }] : [];
  const usersTags = (type: string): TagMap =>
    tagsOf(
      nodesAt(usersTemplate, 'tagSpecificationSet').find(({ resourceType }) => resourceType === type) ?? {},
    );
  const { vpcId, clusterSecurityGroupId } = cluster.resourcesVpcConfig;
  const resources: Nodegroup['resources'] = { autoScalingGroups: [] };
  nodegroup.resources = resources;

  await client.query('iam', 'CreateInstanceProfile', { InstanceProfileName: name });
  await client.query('iam', 'AddRoleToInstanceProfile', {
    InstanceProfileName: name,
    RoleName: roleOf(nodegroup),
  });
  if (nodegroup.remoteAccess) {
    const input = {
      VpcId: vpcId,
      GroupName: `eks-remoteAccess-${uuidOf(nodegroup)}`,
      GroupDescription: 'SSH to the nodes',
      TagSpecifications: tagged('security-group', names),
    };
    resources.remoteAccessSecurityGroup = textAt(await client.ec2('CreateSecurityGroup', input), 'groupId');
  }
  // Groups in the user's template take the place of the cluster's.
  const usersGroups = textsAt(usersTemplate, 'securityGroupIdSet');
  const wanted = {
    LaunchTemplateName: name,
    TagSpecifications: tagged('launch-template', names),
    LaunchTemplateData: {
      ImageId: textAt(usersTemplate, 'imageId') ?? (await imageFor(region, nodegroup.version)),
      InstanceType: nodegroup.instanceTypes?.[0] ?? textAt(usersTemplate, 'instanceType') ?? 't3.medium',
      UserData: textAt(usersTemplate, 'imageId')
        ? textAt(usersTemplate, 'userData')
        : managedUserData(cluster, nodegroup),
      IamInstanceProfile: { Name: name },
      SecurityGroupIds:
        usersGroups.length > 0
          ? usersGroups
          : present([clusterSecurityGroupId, resources.remoteAccessSecurityGroup]),
      TagSpecifications: [
        ...tagged('instance', { ...usersTags('instance'), ...names, 'aws:eks:cluster-name': cluster.name }),
        ...tagged('volume', { ...usersTags('volume'), ...names }),
        ...tagged('network-interface', usersTags('network-interface')),
      ],
    },
  };
  launchTemplates.set(nodegroup, wanted);
  const template = await client.ec2('CreateLaunchTemplate', wanted);
  const tags = {
    ...names,
    [`kubernetes.io/cluster/${cluster.name}`]: 'owned',
    'k8s.io/cluster-autoscaler/enabled': 'true',
    [`k8s.io/cluster-autoscaler/${cluster.name}`]: 'owned',
  };
  await client.query('autoscaling', 'CreateAutoScalingGroup', {
    AutoScalingGroupName: groupName(nodegroup),
    LaunchTemplate: { LaunchTemplateId: textAt(template, 'launchTemplate.launchTemplateId'), Version: '1' },
    VPCZoneIdentifier: nodegroup.subnets.join(),
    Tags: tagList(tags).map((tag) => ({ ...tag, PropagateAtLaunch: true })),
    ...sizeOf(nodegroup),
  });
  resources.autoScalingGroups.push({ name: groupName(nodegroup) });
}

export async function scaleNodes(region: Region, nodegroup: Nodegroup): Promise<void> {
  await region.clientOf('eks').query('autoscaling', 'UpdateAutoScalingGroup', {
    AutoScalingGroupName: groupName(nodegroup),
    ...sizeOf(nodegroup),
  });
}

/** What somebody else has removed is passed over. */
export async function removeNodes(region: Region, nodegroup: Nodegroup): Promise<void> {
  const client = region.clientOf('eks');
  const [name, group, gone] = [ownName(nodegroup), groupName(nodegroup), ignoring(/NotFound|NoSuchEntity/)];
  const isGroupGone = async (): Promise<boolean> =>
    nodesAt(
      await client.query('autoscaling', 'DescribeAutoScalingGroups', { AutoScalingGroupNames: [group] }),
      'AutoScalingGroups',
    ).length === 0;
  if (!(await isGroupGone()))
    await client.query('autoscaling', 'DeleteAutoScalingGroup', {
      AutoScalingGroupName: group,
      ForceDelete: true,
    });
  await region.until(isGroupGone);
  for (const template of region.where(EC2.launchTemplate, 'launchTemplateName', name))
    await client.ec2('DeleteLaunchTemplate', { LaunchTemplateId: template.launchTemplateId }).catch(gone);
  await client
    .query('iam', 'RemoveRoleFromInstanceProfile', { InstanceProfileName: name, RoleName: roleOf(nodegroup) })
    .catch(gone);
  await client.query('iam', 'DeleteInstanceProfile', { InstanceProfileName: name }).catch(gone);
  const GroupId = nodegroup.resources?.remoteAccessSecurityGroup;
  if (GroupId) await client.ec2('DeleteSecurityGroup', { GroupId }).catch(gone);
}
