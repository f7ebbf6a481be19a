import { readFile } from 'node:fs/promises';
import type { Fault, Gateway } from './gateway.js';
import { decide, statementsIn, type Request } from './iam/evaluate.js';
import { ACCOUNT, HOME_REGION } from './settings.js';
import { iamActionOf, ignoring, jsonOf, textsAt, type Call } from './wire.js';

/** The key of the command that the sandbox runs, and of the controllers that it passes its credentials to. */
export const ACCESS_KEY = 'SANDBOXACCESSKEYID';
export const SECRET_KEY = 'sandbox-secret-access-key';
export const SESSION_TOKEN = 'sandbox-session-token';

/** The key of the controllers inside a cluster, which they get from their instance's profile. */
export const INSTANCE_KEY = 'SANDBOXINSTANCEROLE';

/** Denies a key what its policies do not allow. A resource counts only if it is a secret or a role that is passed. */
export async function policyCheck(
  paths: string[] | undefined,
  gateway: Gateway,
  key = ACCESS_KEY,
): Promise<(call: Call) => Promise<Fault | undefined>> {
  const statements = (await Promise.all((paths ?? []).map((path) => readFile(path, 'utf8')))).flatMap(
    statementsIn,
  );
  return async (call) => {
    if (paths === undefined || call.accessKey !== key || iamActionOf(call) === 'sts:GetCallerIdentity')
      return undefined;
    const requests = [
      { action: iamActionOf(call), resource: secretIn(call) },
      ...(await rolesPassedBy(call, gateway)),
    ];
    return requests.every((request) => decide(statements, request) === 'allowed') ? undefined : 'deny';
  };
}

function secretIn(call: Call): string | undefined {
  if (call.service !== 'secretsmanager') return undefined;
  const { Name, SecretId: id = Name } = jsonOf(call) as Partial<Record<string, string>>;
  // AWS ends a secret's ARN with six characters of its own.
  return id === undefined || id.startsWith('arn:')
    ? id
    : `arn:aws:secretsmanager:${call.region ?? ''}:${ACCOUNT}:secret:${id}-sandbx`;
}

/** Giving an instance a profile takes the right to pass the profile's role. */
async function rolesPassedBy({ service, params }: Call, gateway: Gateway): Promise<Request[]> {
  const InstanceProfileName = service === 'ec2' ? params.get('IamInstanceProfile.Name') : null;
  if (InstanceProfileName === null) return [];
  const client = (await gateway.region(HOME_REGION)).clientOf('ec2');
  const answer = await client
    .query('iam', 'GetInstanceProfile', { InstanceProfileName })
    .catch(ignoring(/NoSuchEntity/));
  const context = { 'iam:PassedToService': 'ec2.amazonaws.com' };
  return textsAt(answer, 'InstanceProfile.Roles.Arn').map((resource) => ({
    action: 'iam:PassRole',
    resource,
    context,
  }));
}
