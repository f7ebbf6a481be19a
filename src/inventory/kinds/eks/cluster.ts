import { identityOf } from '../../../aws/account.js';
import { arnBeside, formatArn, partitionOf } from '../../../aws/arns.js';
import { allPages, type Aws } from '../../../aws/client.js';
import { meaning } from '../../../aws/errors.js';
import { eks } from '../../../aws/services.js';
import { present } from '../../../base/lists.js';
import { stateOf, type Kind } from '../../resource.js';
import { eksArn, eksKind, namesInArn, tagsOf } from './common.js';

export const eksClusterNames = (aws: Aws): Promise<string[]> =>
  allPages(async (nextToken) => {
    const answer = await eks(aws, 'ListClusters', { nextToken, maxResults: 100 });
    return [answer.clusters, answer.nextToken];
  });

const whenGone = meaning('gone', /No cluster found for name/);

export const eksCluster: Kind = {
  ...eksKind,
  name: 'eks-cluster',
  arnTypes: ['cluster', 'addon', 'access-entry', 'podidentityassociation', 'identityproviderconfig'].map(
    (type) => `eks:${type}/`,
  ),
  actions: [
    'eks:ListClusters',
    'eks:DescribeCluster',
    'eks:ListNodegroups',
    'eks:ListFargateProfiles',
    'eks:DeleteCluster',
  ],
  limits: { actions: ['eks:DeleteCluster', ...eksKind.tagging.actions] },
  inStack: {
    type: 'AWS::EKS::Cluster',
    idOf: (name, stack) => eksArn(stack, 'cluster', name),
    physicalIdOf: ({ id }) => namesInArn(id).clusterName,
  },
  isAlwaysRead: true,

  async catalog(aws) {
    const names = await eksClusterNames(aws);
    if (names.length === 0) return [];
    const { account } = await identityOf(aws);
    const place = { partition: partitionOf(aws.region).name, region: aws.region, account };
    return names.map((name) => ({
      id: formatArn({ ...place, service: 'eks', resource: `cluster/${name}` }),
    }));
  },

  async read(aws, id) {
    const { clusterName: name } = namesInArn(id);
    const { cluster = {} } = await eks(aws, 'DescribeCluster', { name }).catch(whenGone);
    const {
      subnetIds = [],
      securityGroupIds = [],
      clusterSecurityGroupId,
      vpcId,
    } = cluster.resourcesVpcConfig ?? {};
    const issuer = cluster.identity?.oidc?.issuer?.replace(/^https:\/\//, '');
    return {
      kind: this.name,
      id,
      tags: tagsOf(id, cluster.tags),
      state: stateOf(cluster.status, ['deleting'], []),
      createdAt: cluster.createdAt?.getTime(),
      vpcIds: vpcId ? [vpcId] : undefined,
      // Without its role EKS cannot remove what it made, and it makes a deleted log group again.
      holds: present([
        ...subnetIds,
        ...securityGroupIds,
        clusterSecurityGroupId,
        cluster.roleArn,
        cluster.computeConfig?.nodeRoleArn,
        ...(cluster.encryptionConfig ?? []).map(({ provider }) => provider?.keyArn),
        arnBeside(id, { service: 'logs', resource: `log-group:/aws/eks/${name}/cluster` }),
      ]),
      needs: present([
        issuer && arnBeside(id, { service: 'iam', region: '', resource: `oidc-provider/${issuer}` }),
      ]),
      obstacle: cluster.deletionProtection ? 'has deletion protection' : undefined,
    };
  },

  async relationsOf(aws, { id }) {
    const { clusterName } = namesInArn(id);
    const [groups, profiles] = await Promise.all([
      allPages(async (nextToken) => {
        const answer = await eks(aws, 'ListNodegroups', { clusterName, nextToken });
        return [answer.nodegroups, answer.nextToken];
      }),
      allPages(async (nextToken) => {
        const answer = await eks(aws, 'ListFargateProfiles', { clusterName, nextToken });
        return [answer.fargateProfileNames, answer.nextToken];
      }),
    ]);
    return {
      heldBy: [
        ...groups.map((name) => eksArn(id, 'nodegroup', clusterName, name)),
        ...profiles.map((name) => eksArn(id, 'fargateprofile', clusterName, name)),
      ],
    };
  },

  remove: (aws, { id }) => eks(aws, 'DeleteCluster', { name: namesInArn(id).clusterName }).catch(whenGone),
};
