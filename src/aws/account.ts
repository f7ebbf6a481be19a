import { GetCallerIdentityCommand } from '@aws-sdk/client-sts';
import { InputError } from '../base/errors.js';
import type { Aws } from './client.js';

/** Returns the id of the account that the credentials open, and refuses any but the expected one. */
export async function confirmAccount(aws: Aws, expected: string | undefined): Promise<string> {
  const { Account: account } = await aws.sts(new GetCallerIdentityCommand({}));
  if (account === undefined) throw new Error('AWS did not say which account the credentials are for.');
  if (expected !== undefined && account !== expected) {
    throw new InputError(`account-id is ${expected}, but the credentials are for account ${account}.`);
  }
  return account;
}
