import { readFile } from 'node:fs/promises';
import { loadSource } from '../load-source.js';
import { describeOption } from './actions.js';

const LIST = 'string | string[]';
const PAIRS = 'Record<string, string>';

/** Callers may read these as they were first typed, so they stay narrower than what the command takes. */
const RELEASED = {
  'control-plane': "'standalone' | 'hosted'",
  variables: PAIRS,
  'variable-files': PAIRS,
  phases: 'string[]',
};
const RELEASED_AS_TEXT = /^(region|run-id|name|cluster-name|name-variable|(management-)?kubeconfig)$/;

/** Each value reaches the command as text, so whatever can be written as its text is allowed. */
function typeOf(command, name, { value, isSwitch }) {
  if (name in RELEASED) return RELEASED[name];
  if (command === 'cleanup' && name === 'dry-run') return 'boolean';
  if ((value.description ?? value.in?.description) === 'list') return LIST;
  // A list that is read further, such as one of tags, may be given as an object.
  if (isMadeFromList(value)) return `${LIST} | ${PAIRS}`;
  if (isSwitch || value.safeParse('true').data === true) return 'boolean | string';
  return value.isDuration || RELEASED_AS_TEXT.test(name) ? 'string' : 'string | number';
}

const isMadeFromList = ({ in: source }) =>
  source !== undefined && (/^(list|pairs)$/.test(source.description) || isMadeFromList(source));

async function interfaceOf(title, loadCommand) {
  const command = title.toLowerCase();
  const fields = Object.entries((await loadCommand(command)).options).flatMap(([name, option]) => [
    `  /** ${describeOption(option).replaceAll('*/', '*\\/')} */`,
    `  ${name.replace(/-./g, (part) => part[1].toUpperCase())}?: ${typeOf(command, name, option)};`,
  ]);
  return [`export interface ${title}Options extends Options {`, ...fields, '}'].join('\n');
}

/** The library's declarations, with each command's options named, typed and described. */
export async function libraryTypes() {
  const { loadCommand } = await loadSource('entry/commands/index');
  let text = await readFile(new URL('../../src/entry/library-api.d.ts', import.meta.url), 'utf8');
  for (const [alias, title] of text.matchAll(/^export type (\w+)Options = Options;$/gm)) {
    const declaration = await interfaceOf(title, loadCommand);
    text = text.replace(alias, () => declaration);
  }
  return text;
}
