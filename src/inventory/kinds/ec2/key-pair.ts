import { DeleteKeyPairCommand, DescribeKeyPairsCommand } from '@aws-sdk/client-ec2';
import { fromAwsTags } from '../../../aws/tags.js';
import { present } from '../../../base/lists.js';
import { namedFor } from '../../../identity/tags.js';
import type { Kind } from '../../resource.js';
import { EKSCTL } from '../signs.js';
import { ec2Kind } from './common.js';

/** eksctl leaves the keys that it imports untagged. Their names end in a fingerprint. */
function eksctlClusterOf(name = ''): string | undefined {
  const parts = /^eksctl-(.+)-(?:(?:[0-9a-f]{2}:){15,}[0-9a-f]{2}|[\w+/]{43}=?)$/
    .exec(name)?.[1]
    ?.split('-nodegroup-');
  return parts?.length === 2 ? parts[0] : undefined;
}

export const keyPair: Kind = {
  ...ec2Kind('key-pair', undefined),
  actions: ['ec2:DescribeKeyPairs', 'ec2:DeleteKeyPair'],
  limits: { actions: ['ec2:DeleteKeyPair'], untagged: ['ec2:*:*:key-pair/eksctl-*'] },
  isOptional: true,
  untaggedBy: EKSCTL,
  inStack: {
    type: 'AWS::EC2::KeyPair',
    idOf: (name) => `key-pair/${name}`,
    physicalIdOf: ({ note = '' }) => note,
  },
  lookups: { idPrefix: 'key', byId: 'key-pair-id', byName: { Name: 'key-name', Values: ['eksctl-*'] } },

  async list(aws, filter) {
    const { KeyPairs = [] } = await aws.ec2(new DescribeKeyPairsCommand({ Filters: filter && [filter] }));
    return KeyPairs.map(({ KeyPairId = '', KeyName, Tags, CreateTime }) => ({
      kind: this.name,
      id: KeyPairId,
      aliases: present([KeyName && `key-pair/${KeyName}`]),
      tags: namedFor(eksctlClusterOf(KeyName), fromAwsTags(Tags)),
      note: KeyName,
      createdAt: CreateTime?.getTime(),
    }));
  },

  remove: (aws, { id }) => aws.ec2(new DeleteKeyPairCommand({ KeyPairId: id })),
};
