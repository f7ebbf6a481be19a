import { getState } from '@actions/core';
import { performPost } from './commands/root-action.js';
import { rootActionOptions } from './options/tables.js';
import { runAction } from './run-action.js';

await runAction(
  {
    name: 'cleanup',
    summary: "The root action's post step.",
    options: { 'report-dir': rootActionOptions['report-dir'] },
    outputs: {},
    perform: (_values, session) => performPost(session),
  },
  { 'report-dir': getState('reportDir') },
);
