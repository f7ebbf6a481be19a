import {
  DeleteInternetGatewayCommand,
  DescribeInternetGatewaysCommand,
  DetachInternetGatewayCommand,
} from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { AwsError, unlessGone } from '../../../aws/errors.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import type { Kind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

export const internetGateway: Kind = {
  ...ec2Kind('internet-gateway', 'InternetGateway'),
  actions: ['ec2:DescribeInternetGateways', 'ec2:DetachInternetGateway', 'ec2:DeleteInternetGateway'],
  lookups: { idPrefix: 'igw', byId: 'internet-gateway-id', by: { vpc: ['attachment.vpc-id'] } },

  async list(aws, filter) {
    const gateways = await allPages(async (token) => {
      const answer = await aws.ec2(new DescribeInternetGatewaysCommand(page(filter, token)));
      return [answer.InternetGateways, answer.NextToken];
    });
    return gateways.map(({ InternetGatewayId = '', Tags, Attachments = [] }) => ({
      kind: this.name,
      id: InternetGatewayId,
      tags: fromAwsTags(Tags),
      vpcIds: present(Attachments.map(({ VpcId }) => VpcId)),
    }));
  },

  async remove(aws, { id, vpcIds = [] }) {
    for (const VpcId of vpcIds) {
      try {
        await unlessGone(aws.ec2(new DetachInternetGatewayCommand({ InternetGatewayId: id, VpcId })));
      } catch (error) {
        if (!(error instanceof AwsError && error.code === 'Gateway.NotAttached')) throw error;
      }
    }
    await aws.ec2(new DeleteInternetGatewayCommand({ InternetGatewayId: id }));
  },
};
