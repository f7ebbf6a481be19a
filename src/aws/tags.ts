import type { Tags } from '../identity/tags.js';

export interface AwsTag {
  Key?: string;
  Value?: string;
}

export function fromAwsTags(tags: readonly AwsTag[] = []): Tags {
  return Object.fromEntries(tags.map(({ Key = '', Value = '' }) => [Key, Value]));
}

export function toAwsTags(tags: Tags): { Key: string; Value: string }[] {
  return Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
}
