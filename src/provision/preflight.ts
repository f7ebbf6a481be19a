import { GetInstanceProfileCommand } from '@aws-sdk/client-iam';
import type { Aws } from '../aws/client.js';
import { AwsError } from '../aws/errors.js';
import { survivable } from '../cleanup/listing.js';
import type { Step } from '../report/events.js';
import type { ProvisionOptions } from './options.js';
import { awaitHeadroom, QUOTA_ACTIONS } from './quotas.js';
import { INSTANCE_PROFILE } from './templates/common.js';

export const PREFLIGHT_ACTIONS = ['iam:GetInstanceProfile', ...QUOTA_ACTIONS];

/** Finds out, before anything is made, what would otherwise show only as a time-out. */
export async function preflight(
  aws: Aws,
  options: ProvisionOptions,
  isRepeat: boolean,
  step: Step,
): Promise<void> {
  const { expiration } = await aws.credentials();
  if (expiration && expiration.getTime() < Date.now() + options.timeoutMs) {
    step.warn(
      `The AWS credentials expire at ${expiration.toISOString()}, before the time-out, and the controllers never refresh them.`,
    );
  }
  await checkInstanceProfile(aws, step);
  // A cluster that is applied again already has its share.
  if (!isRepeat) await awaitHeadroom(aws, options.controlPlane, options.quotaWaitMs, step);
}

/** Without the profile, the provider would retry each machine until the time-out. */
async function checkInstanceProfile(aws: Aws, { warn }: Step): Promise<void> {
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
