import { InputError } from '../../../base/errors.js';
import { readPasted } from './paste.js';
import type { Piece, Slot } from './references.js';

/** Characters for private use. They stand where a value goes while the YAML is read. */
export const [OPEN, CLOSE] = ['\uE000', '\uE001'];
/** With the spaces before it, of which the last `padding` are not the template's. */
export const MARK = /(?<! )( *)\uE000(\d+)\uE001/g;
const MOST_CHARACTERS = 8 * 2 ** 20;

export type Marked = Slot & { padding?: number };

/** The template's text with a mark for each value, and what the marks stand for, by their numbers. */
export function markValues(pieces: Piece[], what: string): { text: string; slots: Marked[] } {
  const slots: Marked[] = [];
  let size = 0;
  const marked = pieces.map((piece) => {
    if (typeof piece === 'string') return piece;
    const value = 'value' in piece ? piece.value : undefined;
    if (typeof value === 'string' && (size += value.length) > MOST_CHARACTERS)
      throw new InputError(`${what}: its variables add more than ${MOST_CHARACTERS / 2 ** 20} MiB to it.`);
    return value === '' ? '' : `${OPEN}${slots.push(piece) - 1}${CLOSE}`;
  });

  let above = '';
  const lines = marked
    .join('')
    .split('\n')
    .map((line) => {
      const [, indent, index] = /^( *)\uE000(\d+)\uE001 *(?: #.*)?$/.exec(line) ?? [];
      const slot = slots[Number(index)];
      const placed = indent !== undefined && slot && 'value' in slot ? placeAlone(line, slot, above) : line;
      if (!/^\s*(#|$)/.test(line)) above = line;
      return placed;
    });
  return { text: lines.join('\n'), slots };
}

/** A value that has a line to itself brings its own indentation, which its mark needs for YAML to read it there. */
function placeAlone(line: string, slot: Extract<Marked, { value: unknown }>, above: string): string {
  const { value } = slot;
  const [space = ''] = (typeof value === 'string' && /^(?: *\n)* */.exec(value)) || [];
  const [own = ''] = /^ */.exec(line) ?? [];
  const column = (own + space).replace(/^.*\n/s, '').length;
  const rest = typeof value === 'string' ? value.slice(space.length) : '';
  const [, lead] = /^([ -]*)(?![ -])[^#]*:(?: *| +#.*)$/.exec(above) ?? [];

  // More entries for a list that the template has begun.
  const isEntries = lead === undefined && rest.startsWith('- ') && !rest.includes(OPEN);
  if (isEntries && readPasted(rest.slice(1), { isInList: true, column })) return own + space + rest;

  if (typeof value === 'string' && rest !== '') slot.value = rest;
  slot.padding = lead === undefined ? 0 : Math.max(0, lead.length + 1 - column);
  return own + (rest === '' ? '' : space) + ' '.repeat(slot.padding) + line.trimStart();
}
