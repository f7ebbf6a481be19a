import type { Region } from './region.js';
import { numbered, ApiError, valuesOf, type Call } from './wire.js';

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
