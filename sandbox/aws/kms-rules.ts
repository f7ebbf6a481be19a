import type { Rules } from './rule.js';
import { ApiError, jsonOf } from './wire.js';

export const kmsRules: Rules = {
  async ScheduleKeyDeletion({ region, call, forward }) {
    const { KeyId, PendingWindowInDays = 30 } = jsonOf(call) as {
      KeyId: string;
      PendingWindowInDays?: number;
    };
    if (PendingWindowInDays < 7 || PendingWindowInDays > 30)
      throw new ApiError('ValidationException', 'PendingWindowInDays must be between 7 and 30');
    const answer = await region.moto.askJson('kms', region.name, 'DescribeKey', { KeyId });
    const { Arn, KeyState } = (answer as { KeyMetadata: { Arn: string; KeyState: string } }).KeyMetadata;
    if (KeyState === 'PendingDeletion')
      throw new ApiError('KMSInvalidStateException', `${Arn} is pending deletion.`);
    return forward();
  },
};
