import { eks } from '../../../aws/services.js';
import { present } from '../../../base/lists.js';
import { stateOf, type Kind } from '../../resource.js';
import { eksArn, eksKind, namesInArn, tagsOf } from './common.js';

export const fargateProfile: Kind = {
  ...eksKind,
  name: 'eks-fargate-profile',
  arnTypes: ['eks:fargateprofile/'],
  // Its deletion cannot be limited by tag, since eksctl gives it none of the cluster's.
  actions: ['eks:DescribeFargateProfile', 'eks:DeleteFargateProfile'],
  inStack: {
    type: 'AWS::EKS::FargateProfile',
    idOf: (names, stack) => eksArn(stack, 'fargateprofile', ...names.split('|')),
    physicalIdOf: ({ id }) => Object.values(namesInArn(id)).join('|'),
  },

  async read(aws, asked) {
    const { clusterName, name } = namesInArn(asked);
    const { fargateProfile: profile = {} } = await eks(aws, 'DescribeFargateProfile', {
      clusterName,
      fargateProfileName: name,
    });
    const { fargateProfileArn: id = asked, subnets = [] } = profile;
    return {
      kind: this.name,
      id,
      aliases: [eksArn(id, 'fargateprofile', clusterName, name)],
      tags: tagsOf(id, profile.tags),
      state: stateOf(profile.status, ['deleting'], []),
      createdAt: profile.createdAt?.getTime(),
      holds: present([eksArn(id, 'cluster', clusterName), profile.podExecutionRoleArn, ...subnets]),
      failure: profile.status === 'DELETE_FAILED' ? { why: profile.status } : undefined,
    };
  },

  // EKS deletes one of a cluster's at a time, and calls the others "in use", which is tried again.
  remove(aws, { id }) {
    const { clusterName, name } = namesInArn(id);
    return eks(aws, 'DeleteFargateProfile', { clusterName, fargateProfileName: name });
  },
};
