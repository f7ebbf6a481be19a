// The composite actions. The command is the first argument, and its inputs are JSON in one variable.
import { InputError } from '../base/errors.js';
import type { Given } from '../base/options.js';
import { COMPOSITE_ACTIONS, loadCommand } from './commands/index.js';
import { runAction } from './run-action.js';

const action = COMPOSITE_ACTIONS.find((name) => name === process.argv[2]);
if (!action) throw new Error(`There is no action named ${process.argv[2] ?? ''}.`);
const command = await loadCommand(action);

const inputs = JSON.parse(process.env.CLUSTER_E2E_INPUTS ?? '{}') as Given;
// The runner only warns of a mistyped input, and a mistyped `dry-run` or `name` would delete too much.
const unknown = Object.keys(inputs).filter((name) => !(name.toLowerCase() in command.options));
const refuse = (): never => {
  throw new InputError(
    `There is no input ${unknown.join(', ')}. The inputs are: ${Object.keys(command.options).join(', ')}.`,
  );
};
const named = Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name.toLowerCase(), value]));
await runAction(unknown.length > 0 ? { ...command, perform: refuse } : command, named);
