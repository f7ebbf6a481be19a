import { getState } from '@actions/core';
import { commonOptions } from '../cluster/options.js';
import { performPost } from './commands/root-action.js';
import { runAction } from './run-action.js';

await runAction(
  {
    name: 'cleanup',
    summary: "The root action's post step.",
    options: { 'report-dir': commonOptions['report-dir'] },
    outputs: {},
    perform: (_settings, session) => performPost(session),
  },
  { 'report-dir': getState('reportDir') },
);
