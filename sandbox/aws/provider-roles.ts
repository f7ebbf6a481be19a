import type { Gateway } from './gateway.js';
import { HOME_REGION } from './settings.js';

/** By the service that may assume each. */
const ROLES = {
  nodes: 'ec2',
  'eks-controlplane': 'eks',
  'eks-nodegroup': 'ec2',
  'eks-fargate': 'eks-fargate-pods',
};

/** The roles that the AWS provider's EKS clusters share, as `clusterawsadm` makes them when it is asked for all. */
export async function addProviderRoles(gateway: Gateway): Promise<void> {
  const client = (await gateway.region(HOME_REGION)).clientOf('cloudformation');
  for (const [name, service] of Object.entries(ROLES)) {
    const Statement = [
      { Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { Service: `${service}.amazonaws.com` } },
    ];
    await client.query('iam', 'CreateRole', {
      RoleName: `${name}.cluster-api-provider-aws.sigs.k8s.io`,
      AssumeRolePolicyDocument: JSON.stringify({ Version: '2012-10-17', Statement }),
    });
  }
}
