import { eks } from '../../../aws/services.js';
import { present } from '../../../base/lists.js';
import { stateOf, type Kind } from '../../resource.js';
import { eksArn, eksKind, namesInArn, tagsOf } from './common.js';

export const nodeGroup: Kind = {
  ...eksKind,
  name: 'eks-node-group',
  arnTypes: ['eks:nodegroup/'],
  actions: ['eks:DescribeNodegroup', 'eks:DeleteNodegroup'],
  limits: { actions: ['eks:DeleteNodegroup'], untagged: ['eks:*:*:nodegroup/e2e-*'] },
  inStack: {
    type: 'AWS::EKS::Nodegroup',
    idOf: (names, stack) => eksArn(stack, 'nodegroup', names),
    physicalIdOf: ({ id }) => Object.values(namesInArn(id)).join('/'),
  },

  async read(aws, asked) {
    const { clusterName, name } = namesInArn(asked);
    const { nodegroup = {} } = await eks(aws, 'DescribeNodegroup', { clusterName, nodegroupName: name });
    const { nodegroupArn: id = asked, subnets = [], resources = {}, health } = nodegroup;
    const issues = (health?.issues ?? []).map(({ code = '', message = '' }) => `${code}: ${message}`);
    return {
      kind: this.name,
      id,
      aliases: [eksArn(id, 'nodegroup', clusterName, name)],
      tags: tagsOf(id, nodegroup.tags),
      state: stateOf(nodegroup.status, ['deleting'], []),
      createdAt: nodegroup.createdAt?.getTime(),
      holds: present([
        eksArn(id, 'cluster', clusterName),
        nodegroup.nodeRole,
        nodegroup.launchTemplate?.id,
        ...subnets,
      ]),
      members: present([
        ...(resources.autoScalingGroups ?? []).map((group) => group.name && `autoScalingGroup/${group.name}`),
        resources.remoteAccessSecurityGroup,
      ]),
      failure:
        nodegroup.status === 'DELETE_FAILED' ? { why: issues.join('; ') || 'DELETE_FAILED' } : undefined,
    };
  },

  remove(aws, { id }) {
    const { clusterName, name } = namesInArn(id);
    return eks(aws, 'DeleteNodegroup', { clusterName, nodegroupName: name });
  },
};
