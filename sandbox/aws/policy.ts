import { readFile } from 'node:fs/promises';
import type { Fault } from './gateway.js';
import { iamActionOf, type Call } from './wire.js';

/** The key of the command that the sandbox runs, and of the controllers that it passes its credentials to. */
export const ACCESS_KEY = 'SANDBOXACCESSKEYID';
export const SECRET_KEY = 'sandbox-secret-access-key';
export const SESSION_TOKEN = 'sandbox-session-token';

interface Policy {
  Statement: { Effect: string; Action: string | string[] }[];
}

/** Denies that key what a policy does not allow. Only actions count: resources and conditions are not evaluated. */
export async function policyCheck(path: string | undefined): Promise<(call: Call) => Fault | undefined> {
  if (path === undefined) return () => undefined;
  const { Statement } = JSON.parse(await readFile(path, 'utf8')) as Policy;
  const allowed = [
    'sts:GetCallerIdentity',
    ...Statement.filter(({ Effect }) => Effect === 'Allow').flatMap(({ Action }) => Action),
  ];
  const pattern = new RegExp(`^(${allowed.map((action) => action.replaceAll('*', '.*')).join('|')})$`, 'i');
  return (call) => (call.accessKey === ACCESS_KEY && !pattern.test(iamActionOf(call)) ? 'deny' : undefined);
}
