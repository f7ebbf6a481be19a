import { DeleteLoadBalancerCommand, DescribeTagsCommand } from '@aws-sdk/client-elastic-load-balancing';
import { lastPartOf } from '../../../aws/arns.js';
import { classicLoadBalancers } from '../../../aws/load-balancers.js';
import { present } from '../../../base/lists.js';
import type { ListedKind } from '../../resource.js';
import { tagsInBatches } from './tags.js';

export const classicLoadBalancer: ListedKind<{ name: string }> = {
  name: 'classic-load-balancer',
  scope: 'regional',
  arnTypes: ['elasticloadbalancing:loadbalancer/'],
  actions: [
    'elasticloadbalancing:DescribeLoadBalancers',
    'elasticloadbalancing:DescribeTags',
    'elasticloadbalancing:DeleteLoadBalancer',
  ],
  inStack: {
    type: 'AWS::ElasticLoadBalancing::LoadBalancer',
    idOf: (name) => `loadbalancer/${name}`,
    physicalIdOf: ({ id }) => lastPartOf(id),
  },

  async list(aws) {
    const balancers = await classicLoadBalancers(aws);
    const names = present(balancers.map(({ LoadBalancerName }) => LoadBalancerName));
    const tagsOf = await tagsInBatches(names, async (LoadBalancerNames) => {
      const { TagDescriptions = [] } = await aws.elb(new DescribeTagsCommand({ LoadBalancerNames }));
      return TagDescriptions.map(({ LoadBalancerName, Tags }) => [LoadBalancerName, Tags]);
    });
    return balancers.flatMap(
      ({ LoadBalancerName: name = '', VPCId, Scheme, Subnets = [], SecurityGroups = [], CreatedTime }) => {
        const tags = tagsOf.get(name);
        if (!tags) return [];
        return {
          kind: this.name,
          id: `loadbalancer/${name}`,
          tags,
          note: tags['kubernetes.io/service-name'],
          createdAt: CreatedTime?.getTime(),
          vpcIds: present([VPCId]),
          holds: [...Subnets, ...SecurityGroups],
          isPublic: Scheme !== 'internal',
          details: { name },
        };
      },
    );
  },

  remove: (aws, { details }) => aws.elb(new DeleteLoadBalancerCommand({ LoadBalancerName: details?.name })),
};
