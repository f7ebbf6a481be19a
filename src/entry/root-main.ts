import { getInput, saveState } from '@actions/core';
import { rootAction } from './commands/index.js';
import { runAction } from './run-action.js';

saveState('reportDir', getInput('report-dir'));
await runAction(
  rootAction,
  Object.fromEntries(Object.keys(rootAction.options).map((name) => [name, getInput(name)])),
);
