import {
  DeleteEgressOnlyInternetGatewayCommand,
  DescribeEgressOnlyInternetGatewaysCommand,
} from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import type { Kind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

/** Listed whole: EC2 filters these by tag only, and a region has at most one per VPC. */
export const egressOnlyGateway: Kind = {
  ...ec2Kind('egress-only-internet-gateway', 'EgressOnlyInternetGateway'),
  tagging: undefined,
  actions: ['ec2:DescribeEgressOnlyInternetGateways', 'ec2:DeleteEgressOnlyInternetGateway'],

  async list(aws) {
    const gateways = await allPages(async (token) => {
      const answer = await aws.ec2(
        new DescribeEgressOnlyInternetGatewaysCommand(page(undefined, token, 255)),
      );
      return [answer.EgressOnlyInternetGateways, answer.NextToken];
    });
    return gateways.map(({ EgressOnlyInternetGatewayId = '', Tags, Attachments = [] }) => ({
      kind: this.name,
      id: EgressOnlyInternetGatewayId,
      tags: fromAwsTags(Tags),
      vpcIds: present(Attachments.map(({ VpcId }) => VpcId)),
    }));
  },

  remove: (aws, { id }) =>
    aws.ec2(new DeleteEgressOnlyInternetGatewayCommand({ EgressOnlyInternetGatewayId: id })),
};
