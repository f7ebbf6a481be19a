import { arnBeside, lastPartOf } from '../../../aws/arns.js';
import { allPages } from '../../../aws/client.js';
import { meaning, unlessGone } from '../../../aws/errors.js';
import { kms } from '../../../aws/services.js';
import { fromAwsTags } from '../../../aws/tags.js';
import type { Kind } from '../../resource.js';

const DELETIONS = ['kms:DeleteAlias', 'kms:ScheduleKeyDeletion'];
/** The shortest that KMS allows. Until then the deletion can be cancelled. */
const DAYS_UNTIL_DELETION = 7;

export const key: Kind = {
  name: 'kms-key',
  scope: 'regional',
  arnTypes: ['kms:key/'],
  actions: ['kms:ListKeys', 'kms:DescribeKey', 'kms:ListResourceTags', 'kms:ListAliases', ...DELETIONS],
  // Deleting an alias takes the right on its key too, and an alias has no tags.
  limits: { actions: DELETIONS, untagged: ['kms:*:*:alias/*'] },
  isOptional: true,
  inStack: {
    type: 'AWS::KMS::Key',
    idOf: (id, stack) => arnBeside(stack, { service: 'kms', resource: `key/${id}` }),
    physicalIdOf: ({ id }) => lastPartOf(id),
  },

  catalog: (aws) =>
    allPages(async (Marker) => {
      const answer = await kms(aws, 'ListKeys', { Marker, Limit: 1000 });
      return [
        answer.Keys?.map(({ KeyArn = '' }) => ({ id: KeyArn })),
        answer.Truncated ? answer.NextMarker : undefined,
      ];
    }),

  async read(aws, id) {
    const { KeyMetadata: found } = await kms(aws, 'DescribeKey', { KeyId: id });
    if (found?.KeyManager === 'AWS' || /^Pending.*Deletion$/.test(found?.KeyState ?? '')) return undefined;
    const { Tags = [] } = await kms(aws, 'ListResourceTags', { KeyId: id, Limit: 50 });
    return {
      kind: this.name,
      id,
      tags: fromAwsTags(Tags.map(({ TagKey, TagValue }) => ({ Key: TagKey, Value: TagValue }))),
      note: found?.Description,
      createdAt: found?.CreationDate?.getTime(),
    };
  },

  async remove(aws, { id }) {
    const KeyId = lastPartOf(id);
    // An alias that stayed would keep its name taken.
    const { Aliases = [] } = await kms(aws, 'ListAliases', { KeyId, Limit: 100 });
    for (const { AliasName } of Aliases.filter(({ TargetKeyId }) => TargetKeyId === KeyId))
      await unlessGone(kms(aws, 'DeleteAlias', { AliasName }));
    await kms(aws, 'ScheduleKeyDeletion', { KeyId, PendingWindowInDays: DAYS_UNTIL_DELETION }).catch(
      meaning('gone', /pending deletion/i),
    );
  },
};
