import { InputError } from '../../../base/errors.js';
import { isRecord } from '../../../base/records.js';
import { readYaml } from '../../../base/yaml.js';

/** Where a scalar stands in its map or list. */
export interface Position {
  isInList: boolean;
  /** The column of its key or dash. Absent between brackets. */
  column?: number;
}

/**
 * What YAML makes of `text` as the value at a position: one value, or in a list perhaps several.
 * Undefined if it would break the YAML there, or add a key or a document.
 */
export function readPasted(text: string, { isInList, column }: Position): unknown[] | undefined {
  const indent = ' '.repeat(column ?? 0);
  // The last entry shows that the text has left the map or list open, and has not ended the document.
  const block = isInList ? `${indent}-${text}\n${indent}- end` : `${indent}own:${text}\n${indent}end: end`;
  const flow = isInList ? `[ ${text}\n , end ]` : `{ own: ${text}\n , end: end }`;
  try {
    const [{ value } = {}, second] = readYaml(column === undefined ? flow : block, '');
    if (second) return undefined;
    if (Array.isArray(value)) return value.at(-1) === 'end' ? (value.slice(0, -1) as unknown[]) : undefined;
    return isRecord(value) && Object.keys(value).join() === 'own,end' ? [value.own] : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Maps and lists whose entries Kubernetes or AWS take only as text. */
const OF_TEXTS = /(labels|annotations|tags|extraArgs|Commands)$|^(args|command|env)$/i;
/** A ConfigMap's and a Secret's, at the top of a document. */
const DATA = /^(data|stringData)$/;
const TEXTS = /^(content|description|valuesTemplate)$/;

/** `keys` leads to the value, with a number for an entry of a list. */
export function isPlaceForText(keys: (string | number)[]): boolean {
  const [holder, own] = [keys.at(-2), keys.at(-1)];
  if (TEXTS.test(String(own)) || (keys.length === 2 && DATA.test(String(holder)))) return true;
  // Arguments and variables are also lists of names with values, where an entry itself is a map.
  if (typeof own === 'number')
    return OF_TEXTS.test(String(holder)) && !/extraArgs$|^env$/i.test(String(holder));
  return OF_TEXTS.test(String(typeof holder === 'number' && own === 'value' ? keys.at(-3) : holder));
}

/** Whether the value under this key is itself such a map or list. */
export const holdsTexts = (key: unknown): boolean => OF_TEXTS.test(String(key)) || DATA.test(String(key));
