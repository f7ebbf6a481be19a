import type { Moto } from './moto.js';
import type { Call } from './wire.js';

/** The AWS provider's own suite makes it once for an account, and its templates are run with it. */
const KeyName = 'cluster-api-provider-aws-sigs-k8s-io';

/** Every region starts with that key pair. It is made just before the first call there that could tell. */
export function keyPairMaker(moto: Moto): (call: Call) => Promise<unknown> | undefined {
  const made = new Map<string, Promise<unknown>>();
  return ({ action, region }) => {
    if (region === undefined || !action.includes('KeyPair')) return undefined;
    if (!made.has(region))
      made.set(region, moto.ask('ec2', region, 'CreateKeyPair', { KeyName, KeyType: 'ed25519' }));
    return made.get(region);
  };
}
