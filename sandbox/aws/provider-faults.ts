import type { FaultName } from '../faults.js';
import type { Fault } from './gateway.js';
import { ApiError, type Call } from './wire.js';

/** As the AWS provider names itself to AWS. */
export const PROVIDER_AGENT = 'aws.cluster.x-k8s.io';

/** The faults that AWS shows to the AWS provider alone, so that the command can still examine and clean up. */
export function providerFault(
  { action, headers }: Call,
  isOn: (fault: FaultName) => boolean,
): Fault | undefined {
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
  if (action === 'GetRole' && isOn('no-eks-role'))
    throw new ApiError('NoSuchEntity', 'The role cannot be found.', 404);
  if (action === 'CreateCluster' && isOn('eks-version-unsupported'))
    throw new ApiError('InvalidParameterException', 'unsupported Kubernetes version');
  return action === 'RunInstances' && isOn('access-denied') ? 'deny' : undefined;
}
