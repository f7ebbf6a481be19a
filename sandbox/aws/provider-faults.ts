import type { FaultName } from '../faults.js';
import type { Fault } from './gateway.js';
import { ApiError, type Call } from './wire.js';

/** As the AWS provider names itself to AWS. */
export const PROVIDER_AGENT = 'aws.cluster.x-k8s.io';

/** What EC2 answers to `RunInstances` in an account or a zone that cannot have the instance. */
const LAUNCH_REFUSALS: [FaultName, code: string, message: string][] = [
  ['account-blocked', 'Blocked', 'This account is currently blocked and not recognized as a valid account.'],
  [
    'account-unverified',
    'PendingVerification',
    'Your request for accessing resources in this region is being validated.',
  ],
  ['free-plan', 'InvalidParameterCombination', 'The specified instance type is not eligible for Free Tier.'],
  [
    'type-not-in-zone',
    'Unsupported',
    'Your requested instance type is not supported in your requested Availability Zone.',
  ],
];

/** The faults that AWS shows to the AWS provider or to CloudFormation alone, so that the command can still examine and clean up. */
export function providerFault(
  { action, headers, via }: Call,
  isOn: (fault: FaultName) => boolean,
): Fault | undefined {
  if (via === 'cloudformation' && action === 'CreateVpc' && isOn('stack-failed'))
    throw new ApiError('VpcLimitExceeded', 'The maximum number of VPCs has been reached.');
  if (!headers['user-agent']?.includes(PROVIDER_AGENT)) return undefined;
  if (isOn('credentials-expired')) return 'expire';
  if (action === 'AllocateAddress' && isOn('quota-used-up')) {
    throw new ApiError('AddressLimitExceeded', 'The maximum number of addresses has been reached.');
  }
  if (action === 'RunInstances' && isOn('no-instance-profile')) {
    throw new ApiError(
      'InvalidParameterValue',
      'Value for parameter iamInstanceProfile.name is invalid. Invalid IAM Instance Profile name',
    );
  }
  for (const [fault, code, message] of action === 'RunInstances' ? LAUNCH_REFUSALS : [])
    if (isOn(fault)) throw new ApiError(code, message);
  if (action === 'CreateLoadBalancer' && isOn('no-load-balancers'))
    throw new ApiError(
      'OperationNotPermitted',
      'This AWS account currently does not support creating load balancers.',
    );
  if (action === 'CreateSecurityGroup' && isOn('infrastructure-failed'))
    throw new ApiError('InvalidGroup.Reserved', 'The name is reserved.');
  if (action === 'GetRole' && isOn('no-eks-role'))
    throw new ApiError('NoSuchEntity', 'The role cannot be found.', 404);
  if (action === 'CreateCluster' && isOn('eks-version-unsupported'))
    throw new ApiError('InvalidParameterException', 'unsupported Kubernetes version');
  return action === 'RunInstances' && isOn('access-denied') ? 'deny' : undefined;
}
