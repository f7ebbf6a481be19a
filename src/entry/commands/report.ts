import { appendFile, readFile } from 'node:fs/promises';
import { InputError, messageOf } from '../../base/errors.js';
import { variable } from '../../base/folders.js';
import { connectGitHub } from '../../github/client.js';
import { keepComment } from '../../github/comment.js';
import { readReports } from '../../report/read-reports.js';
import { summaryOf } from '../../report/summary.js';
import type { Perform, Session } from '../command.js';
import type { Values } from '../../base/options.js';
import type { reportOptions } from '../options/tables.js';
import { githubOf } from './environment.js';

export const performReport: Perform<typeof reportOptions> = async (values, session) => {
  const { reportDir, env, report } = session;
  if (reportDir === undefined) throw new InputError('Outside a workflow, report needs report-dir.');
  const markdown = summaryOf(await readReports(reportDir));

  const summaryFile = variable('GITHUB_STEP_SUMMARY', env);
  if (values.comment) {
    await comment(markdown, values, session).catch((error: unknown) => {
      const text = `No comment was written: ${messageOf(error)}. It needs a pull request, and the permission pull-requests: write.`;
      report({ type: 'warning', text });
    });
  } else if (summaryFile !== undefined) {
    await appendFile(summaryFile, `${markdown}\n`);
  }
  return {
    passed: true,
    data: { result: 'passed', markdown },
    lines: values.comment || summaryFile ? [] : [markdown],
  };
};

async function comment(
  markdown: string,
  values: Values<typeof reportOptions>,
  { env, signal, report }: Session,
): Promise<void> {
  const eventFile = variable('GITHUB_EVENT_PATH', env);
  const event = JSON.parse(eventFile ? await readFile(eventFile, 'utf8') : '{}') as {
    pull_request?: { number: number };
  };
  const { repository } = values;
  if (!event.pull_request || repository === undefined) throw new Error('this run is not for a pull request');

  const runId = Number(env.GITHUB_RUN_ID);
  const link = `[The run](${variable('GITHUB_SERVER_URL', env) ?? 'https://github.com'}/${repository}/actions/runs/${runId})`;
  const place = {
    repository,
    pullRequest: event.pull_request.number,
    workflow: env.GITHUB_WORKFLOW ?? '',
    runId,
  };
  const done = await keepComment(
    connectGitHub(githubOf(values['github-token'], env)),
    place,
    `${markdown}\n\n${link}`,
    signal,
  );
  report({ type: 'info', text: `The comment was ${done}.` });
}
