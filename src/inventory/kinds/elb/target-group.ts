import {
  DeleteTargetGroupCommand,
  DescribeTargetGroupsCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { allPages } from '../../../aws/client.js';
import { present } from '../../../base/lists.js';
import type { Kind } from '../../resource.js';
import { idInArn, inStackAs, tagsByArn } from './tags.js';

export const targetGroup: Kind<{ arn: string }> = {
  name: 'target-group',
  scope: 'regional',
  arnTypes: ['elasticloadbalancing:targetgroup/'],
  actions: [
    'elasticloadbalancing:DescribeTargetGroups',
    'elasticloadbalancing:DescribeTags',
    'elasticloadbalancing:DeleteTargetGroup',
  ],
  inStack: inStackAs('TargetGroup'),

  async list(aws) {
    const groups = await allPages(async (Marker) => {
      const answer = await aws.elbv2(new DescribeTargetGroupsCommand({ Marker, PageSize: 400 }));
      return [answer.TargetGroups, answer.NextMarker];
    });
    const tagsOf = await tagsByArn(aws, present(groups.map(({ TargetGroupArn }) => TargetGroupArn)));
    return groups.flatMap(({ TargetGroupArn: arn = '', VpcId, LoadBalancerArns = [] }) => {
      const tags = tagsOf.get(arn);
      if (!tags) return [];
      return {
        kind: this.name,
        id: idInArn(arn),
        tags,
        vpcIds: present([VpcId]),
        heldBy: LoadBalancerArns.map(idInArn),
        details: { arn },
      };
    });
  },

  remove: (aws, { details }) => aws.elbv2(new DeleteTargetGroupCommand({ TargetGroupArn: details?.arn })),
};
