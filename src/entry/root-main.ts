import { getInput, saveState } from '@actions/core';
import { loadCommand } from './commands/index.js';
import { runAction } from './run-action.js';

saveState('reportDir', getInput('report-dir'));
const rootAction = await loadCommand('cluster-e2e');
await runAction(
  rootAction,
  Object.fromEntries(Object.keys(rootAction.options).map((name) => [name, getInput(name)])),
);
