import { GetInstanceProfileCommand } from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/client.js';
import { AwsError, recoverable } from '../../aws/errors.js';
import { unique } from '../../base/lists.js';
import { checkEksRoles } from './eks/roles.js';
import { AWS_CLUSTERS, EKS_CONTROL_PLANES } from './kinds.js';
import { fieldAt, isOfKind, type Manifest } from '../../kube/objects.js';
import type { Step } from '../../report/events.js';
import type { ProvisionOptions } from './options.js';
import { awaitHeadroom, QUOTA_ACTIONS } from './quotas.js';

export const PREFLIGHT_ACTIONS = ['iam:GetInstanceProfile', 'iam:GetRole', ...QUOTA_ACTIONS];

/** Finds out, before anything is made, what would otherwise show only as a time-out. */
export async function preflight(
  aws: Aws,
  options: ProvisionOptions,
  manifests: Manifest[],
  isRepeat: boolean,
  step: Step,
): Promise<void> {
  const { expiration } = await aws.credentials();
  if (expiration && expiration.getTime() < Date.now() + options.timeoutMs) {
    step.warn(
      `The AWS credentials expire at ${expiration.toISOString()}, before the time-out, and the controllers never refresh them.`,
    );
  }
  for (const profile of profilesIn(manifests)) await checkInstanceProfile(aws, profile, step);
  await checkEksRoles(aws, options, manifests, step);
  // A cluster that is applied again already has its share.
  if (!isRepeat)
    await awaitHeadroom(
      aws,
      options.controlPlane === 'hosted' ? 0 : zonesIn(manifests),
      options.quotaWaitMs,
      step,
    );
}

/** The provider's default, which k0rdent's chart cannot change. */
const DEFAULT_ZONES = 3;

function zonesIn(manifests: Manifest[]): number {
  const network = fieldAt(
    manifests.find((object) => isOfKind(object, AWS_CLUSTERS) || isOfKind(object, EKS_CONTROL_PLANES)),
    'spec.network',
  );
  if (fieldAt(network, 'vpc.id') !== undefined) return 0;
  // Which of its own subnets get a NAT gateway is not worked out, so only the least is asked for.
  if (fieldAt(network, 'subnets') !== undefined) return 1;
  return Number(fieldAt(network, 'vpc.availabilityZoneUsageLimit') ?? DEFAULT_ZONES);
}

const PROFILE_FIELDS = [
  'template.spec',
  'awsLaunchTemplate',
  'config',
  'config.controlPlane',
  'config.worker',
].map((holder) => `spec.${holder}.iamInstanceProfile`);

const profilesIn = (manifests: Manifest[]): string[] =>
  unique(manifests.flatMap((object) => PROFILE_FIELDS.map((path) => fieldAt(object, path)))).filter(
    (profile): profile is string => typeof profile === 'string' && /^[\w+=,.@-]+$/.test(profile),
  );

/** Without the profile, the provider would retry each machine until the time-out. */
async function checkInstanceProfile(aws: Aws, profile: string, { warn }: Step): Promise<void> {
  const answer = await aws
    .iam(new GetInstanceProfileCommand({ InstanceProfileName: profile }))
    .catch(recoverable);
  if (!(answer instanceof AwsError)) return;
  if (answer.code === 'NoSuchEntity') {
    throw new Error(
      `This account has no instance profile ${profile}. ` +
        'Make it once with: clusterawsadm bootstrap iam create-cloudformation-stack',
    );
  }
  warn(`The instance profile was not checked: ${answer.message}`);
}
