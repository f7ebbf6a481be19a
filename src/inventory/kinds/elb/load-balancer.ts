import {
  DeleteLoadBalancerCommand,
  DescribeLoadBalancerAttributesCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { v2LoadBalancers } from '../../../aws/load-balancers.js';
import { present } from '../../../base/lists.js';
import type { Kind } from '../../resource.js';
import { idInArn, inStackAs, tagsByArn } from './tags.js';

/** Network, application and gateway load balancers. */
export const loadBalancer: Kind<{ arn: string }> = {
  name: 'load-balancer',
  scope: 'regional',
  arnTypes: ['loadbalancer', 'listener', 'listener-rule'].map((type) => `elasticloadbalancing:${type}/`),
  actions: [
    'elasticloadbalancing:DescribeLoadBalancers',
    'elasticloadbalancing:DescribeTags',
    'elasticloadbalancing:DescribeLoadBalancerAttributes',
    'elasticloadbalancing:DeleteLoadBalancer',
  ],
  inStack: inStackAs('LoadBalancer'),

  async list(aws) {
    const balancers = await v2LoadBalancers(aws);
    const tagsOf = await tagsByArn(aws, present(balancers.map(({ LoadBalancerArn }) => LoadBalancerArn)));
    return balancers.flatMap(({ LoadBalancerArn: arn = '', AvailabilityZones = [], ...item }) => {
      const tags = tagsOf.get(arn);
      if (!tags) return [];
      const placements = AvailabilityZones.flatMap(({ SubnetId, LoadBalancerAddresses = [] }) => [
        SubnetId,
        ...LoadBalancerAddresses.map(({ AllocationId }) => AllocationId),
      ]);
      return {
        kind: this.name,
        id: idInArn(arn),
        tags,
        note: tags['kubernetes.io/service-name'],
        createdAt: item.CreatedTime?.getTime(),
        vpcIds: present([item.VpcId]),
        holds: present([...placements, ...(item.SecurityGroups ?? [])]),
        isPublic: item.Scheme === 'internet-facing',
        details: { arn },
      };
    });
  },

  async protectionOf(aws, { details }) {
    const { Attributes = [] } = await aws.elbv2(
      new DescribeLoadBalancerAttributesCommand({ LoadBalancerArn: details?.arn }),
    );
    const isOn = Attributes.some(
      ({ Key, Value }) => Key === 'deletion_protection.enabled' && Value === 'true',
    );
    return isOn ? 'deletion protection' : undefined;
  },

  remove: (aws, { details }) => aws.elbv2(new DeleteLoadBalancerCommand({ LoadBalancerArn: details?.arn })),
};
