import { roleArn } from './iam.js';
import { randomName, settled } from './sdk.js';

function active(item) {
  if (item.status !== 'ACTIVE') throw new Error(`It did not become active: ${JSON.stringify(item)}`);
  return item;
}

/** Each waits until what it made is ready. Without `role`, EKS's makers make an untagged one. */
export const eksMakers = {
  /** A VPC with subnets in two zones, which is the least that EKS takes. */
  async eksNetwork(tags) {
    const vpc = await this.vpc(tags);
    return { vpc, subnets: [await this.subnet(vpc, tags), await this.subnet(vpc, tags, `${this.region}b`)] };
  },

  async describeCluster(name) {
    return (await this.eks('DescribeCluster', { name })).cluster;
  },

  /** Its ARN. Other options go to CreateCluster, such as `deletionProtection`. */
  async eksCluster(name, tags, { subnets, role, groups, logging = false, ...more } = {}) {
    await this.eks('CreateCluster', {
      name,
      tags,
      roleArn: roleArn(role ?? (await this.role())),
      resourcesVpcConfig: {
        subnetIds: subnets ?? (await this.eksNetwork()).subnets,
        securityGroupIds: groups,
      },
      accessConfig: { authenticationMode: 'API_AND_CONFIG_MAP' },
      logging: logging ? { clusterLogging: [{ types: ['api'], enabled: true }] } : undefined,
      ...more,
    });
    return active(await settled(() => this.describeCluster(name))).arn;
  },

  /** Its ARN. Other options go to CreateNodegroup, such as `launchTemplate` or `remoteAccess`. */
  async nodegroup(clusterName, tags, { name: nodegroupName = randomName(), role, size = 1, ...more } = {}) {
    await this.eks('CreateNodegroup', {
      clusterName,
      nodegroupName,
      tags,
      nodeRole: roleArn(role ?? (await this.role())),
      subnets: (await this.describeCluster(clusterName)).resourcesVpcConfig.subnetIds,
      scalingConfig: { minSize: size, maxSize: size + 1, desiredSize: size },
      ...more,
    });
    const read = async () => (await this.eks('DescribeNodegroup', { clusterName, nodegroupName })).nodegroup;
    return active(await settled(read)).nodegroupArn;
  },

  /** Its ARN. */
  async fargateProfile(clusterName, tags, { name: fargateProfileName = randomName(), role } = {}) {
    const podExecutionRoleArn = roleArn(role ?? (await this.role()));
    await this.eks('CreateFargateProfile', {
      clusterName,
      fargateProfileName,
      tags,
      podExecutionRoleArn,
      selectors: [{ namespace: 'default' }],
    });
    const read = async () =>
      (await this.eks('DescribeFargateProfile', { clusterName, fargateProfileName })).fargateProfile;
    return active(await settled(read)).fargateProfileArn;
  },
};
