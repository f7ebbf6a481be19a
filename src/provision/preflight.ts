import { GetInstanceProfileCommand } from '@aws-sdk/client-iam';
import type { Aws } from '../aws/client.js';
import { AwsError } from '../aws/errors.js';
import { survivable } from '../cleanup/listing.js';
import type { Step } from '../report/events.js';
import { INSTANCE_PROFILE } from './templates/common.js';

export const PREFLIGHT_ACTIONS = ['iam:GetInstanceProfile'];

/** Without the profile, the provider would retry each machine until the time-out. */
export async function checkInstanceProfile(aws: Aws, { warn }: Step): Promise<void> {
  const answer = await aws
    .iam(new GetInstanceProfileCommand({ InstanceProfileName: INSTANCE_PROFILE }))
    .catch(survivable);
  if (!(answer instanceof AwsError)) return;
  if (answer.code === 'NoSuchEntity') {
    throw new Error(
      `This account has no instance profile ${INSTANCE_PROFILE}. ` +
        'Make it once with: clusterawsadm bootstrap iam create-cloudformation-stack',
    );
  }
  warn(`The instance profile was not checked: ${answer.message}`);
}
