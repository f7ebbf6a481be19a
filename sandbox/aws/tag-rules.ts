import { flatten } from './client.js';
import type { Region, TagMap } from './region.js';
import { numbered, ApiError, valuesOf, type Call } from './wire.js';

export type Tag = Record<'Key' | 'Value', string>;

export const tagList = (tags: TagMap): Tag[] => Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));

export const tagMap = (list: Tag[] = []): TagMap =>
  Object.fromEntries(list.map(({ Key, Value }) => [Key, Value]));

/** The `Tags` of a call in the query protocol, outside EC2. */
export const tagsIn = ({ params }: Call): TagMap =>
  Object.fromEntries(
    [...params].flatMap(([name, key]) =>
      /^Tags\.member\.\d+\.Key$/.test(name) ? [[key, params.get(name.replace(/Key$/, 'Value')) ?? '']] : [],
    ),
  );

/** In place, as the Tagging API holds the same object. */
export function removeTags(tags: TagMap, keys: string[]): void {
  for (const key of keys) Reflect.deleteProperty(tags, key);
}

/** Tags EC2's resources, with reserved keys too. */
export async function addTags(region: Region, ResourceId: string[], tags: TagMap): Promise<void> {
  if (ResourceId.length > 0 && Object.keys(tags).length > 0)
    await region.write('CreateTags', flatten('ec2', { ResourceId, Tag: tagList(tags) }));
}

/** The limits that AWS puts on tags, wherever a call sets them. */
export function checkTags({ params }: Call): void {
  for (const key of valuesOf(params, /\bTags?\.(member\.)?\d+\.Key$/)) {
    if (key.startsWith('aws:'))
      throw new ApiError(
        'InvalidParameterValue',
        "Tag keys starting with 'aws:' are reserved for internal use",
      );
    if (key.length > 128)
      throw new ApiError('InvalidParameterValue', 'Tag key exceeds the maximum length of 128 characters');
  }
  if (valuesOf(params, /\bTags?\.(member\.)?\d+\.Value$/).some((value) => value.length > 256)) {
    throw new ApiError('InvalidParameterValue', 'Tag value exceeds the maximum length of 256 characters');
  }
}

/** Sets the tags that a creating call asks for on a type of resource for which moto drops them. */
export async function applyTagSpecification(
  region: Region,
  { params }: Call,
  type: string,
  ids: string[],
): Promise<void> {
  const [typeParameter] =
    [...params].find(
      ([name, value]) => /^TagSpecification\.\d+\.ResourceType$/.test(name) && value === type,
    ) ?? [];
  if (typeParameter === undefined || ids.length === 0) return;
  const prefix = typeParameter.replace(/ResourceType$/, '');
  const tags = [...params]
    .filter(([name]) => name.startsWith(`${prefix}Tag.`))
    .map(([name, value]): [string, string] => [name.slice(prefix.length), value]);
  if (tags.length > 0)
    await region.write('CreateTags', { ...numbered('ResourceId', ids), ...Object.fromEntries(tags) });
}
