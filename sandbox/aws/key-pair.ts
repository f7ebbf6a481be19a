import { EC2 } from './ec2-kinds.js';
import type { Moto } from './moto.js';
import type { Rules } from './rule.js';
import { textAt, xmlReply, type Call } from './wire.js';

/** The AWS provider's own suite makes it once for an account, and its templates are run with it. */
const KeyName = 'cluster-api-provider-aws-sigs-k8s-io';

export const keyPairRules: Rules = {
  // moto deletes by name only.
  async DeleteKeyPair({ region, param }) {
    const pair = region.get(param('KeyPairId')) ?? region.where(EC2.keyPair, 'keyName', param('KeyName'))[0];
    const [name = param('KeyName'), keyPairId] = [textAt(pair, 'keyName'), textAt(pair, 'keyPairId')];
    if (name !== '') await region.ec2('DeleteKeyPair', { KeyName: name });
    region.forget(keyPairId ?? '');
    return xmlReply('DeleteKeyPairResponse', { return: 'true', keyPairId });
  },
};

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
