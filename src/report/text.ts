import { stripVTControlCharacters } from 'node:util';

/**
 * Makes text from pods, tags and programs safe to print: no terminal escapes, and nothing that a
 * runner would obey. A line is a command if it starts with `::` after any whitespace, or has `##[` anywhere.
 */
export function inert(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?|[\u0085\u2028\u2029]/g, '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '')
    .replace(/^([^\S\n]*):(?=:)/gm, '$1: ')
    .replaceAll('##[', '## [');
}

/** JSON that means the same, but holds no runner command. */
export const inertJson = (value: unknown): string =>
  JSON.stringify(value, null, 2).replaceAll('##[', '#\\u0023[');
