import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { ROOT } from './paths.js';

export const DOCUMENTED_COMMAND = /```sh\n(aws cloudformation deploy.*?)\n```/s
  .exec(readFileSync(join(ROOT, 'docs/aws.md'), 'utf8'))[1]
  .replace(/\\\n +/g, '');

/** Does what the command in docs/aws.md does, after `edit` has changed its template. Returns the stack's outputs. */
export async function deployRoles(make, more = {}, edit = () => {}) {
  const flag = (name) => new RegExp(`--${name} (\\S+)`).exec(DOCUMENTED_COMMAND)[1];
  const template = parse(readFileSync(join(ROOT, flag('template-file')), 'utf8'));
  edit(template.Resources);
  const documented = [...DOCUMENTED_COMMAND.matchAll(/(\w+)=(\S+)/g)].map(([, name, value]) => [name, value]);
  const id = await make.stack(flag('stack-name'), template, undefined, {
    parameters: { ...Object.fromEntries(documented), ...more },
    Capabilities: [flag('capabilities')],
  });
  const { Outputs } = await make.settledStack(id);
  return Object.fromEntries(Outputs.map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue]));
}
