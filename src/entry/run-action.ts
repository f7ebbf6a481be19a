import { setOutput } from '@actions/core';
import type { Given } from '../base/options.js';
import { inert } from '../report/text.js';
import type { NamedCommand } from './command.js';
import { actionsDisplay } from './display.js';
import { execute, exit } from './execute.js';

export async function runAction(command: NamedCommand, inputs: Given): Promise<never> {
  // Inputs can hold a token, which the programs that this one starts have no need of.
  for (const name of Object.keys(process.env)) {
    if (name.startsWith('INPUT_') || name === 'CLUSTER_E2E_INPUTS') Reflect.deleteProperty(process.env, name);
  }
  const { exitCode, lines, outputs = {} } = await execute(command, inputs, actionsDisplay(process.stdout));
  for (const line of lines) process.stdout.write(`${inert(line)}\n`);
  for (const [name, value] of Object.entries(outputs)) if (name in command.outputs) setOutput(name, value);
  return exit(exitCode);
}
