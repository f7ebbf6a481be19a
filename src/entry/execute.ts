import { join, resolve } from 'node:path';
import { InputError, messageOf } from '../base/errors.js';
import { variable } from '../base/folders.js';
import { present } from '../base/lists.js';
import { StepFailure, type Reporter, type StepResult } from '../report/events.js';
import { addToReport } from '../report/report-file.js';
import { Secrets } from '../report/secrets.js';
import type { Command, Outcome } from './command.js';
import type { Display } from './display.js';
import { listenForInterrupts } from './interrupts.js';
import { readOptions, type Given } from './options/read.js';

export interface Execution extends Omit<Outcome, 'passed'> {
  /** 0: done. 1: something failed, is left, or is unknown. 2: bad input. */
  exitCode: 0 | 1 | 2;
}

const SECRET_VARIABLES = [
  'AWS_ACCESS_KEY_ID',
  'AWS_SECRET_ACCESS_KEY',
  'AWS_SESSION_TOKEN',
  'GITHUB_TOKEN',
  'ACTIONS_ID_TOKEN_REQUEST_TOKEN',
];

/** Runs a command for any surface: options in, events out, and every error turned into an exit code. */
export async function execute(command: Command, given: Given, display: Display): Promise<Execution> {
  const { env } = process;
  // The bundled SDK is tested on Node 20, so its notice about later releases is no use to anybody.
  env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const started = Date.now();
  const secrets = new Secrets();
  const steps: StepResult[] = [];
  const report: Reporter = (event) => {
    if (event.type === 'secret' && !secrets.add(event.value)) return;
    if (event.type === 'end') steps.push(event.result);
    display.report(event.type === 'secret' ? event : secrets.redactAll(event));
  };
  // A runner has masked these already, so they are only kept out of files and of other logs.
  for (const secret of present(SECRET_VARIABLES.map((name) => env[name]))) secrets.add(secret);

  let reportDir: string | undefined;
  let execution: Execution;
  let error: string | undefined;
  try {
    const values = readOptions(command.options, given, env);
    for (const [name, value] of Object.entries(values)) {
      if (command.options[name]?.isSecret && typeof value === 'string') secrets.add(value);
    }
    reportDir = reportDirOf(values['report-dir'], env);
    const signals = listenForInterrupts(command.outlastsInterrupt ?? false);
    const { passed, ...outcome } = await command.perform(values, {
      ...signals,
      env,
      report,
      reportDir,
      confirm: display.confirm,
    });
    execution = { ...outcome, exitCode: passed ? 0 : 1 };
  } catch (thrown) {
    error = messageOf(thrown);
    if (!(thrown instanceof StepFailure)) report({ type: 'error', text: error });
    const isBadInput = (thrown instanceof StepFailure ? thrown.cause : thrown) instanceof InputError;
    const outputs: Record<string, string> = 'result' in command.outputs ? { result: 'failed' } : {};
    execution = { exitCode: isBadInput ? 2 : 1, data: { result: 'failed', error }, lines: [], outputs };
  }

  if (reportDir !== undefined && !command.readsReports) {
    const result = execution.exitCode === 0 ? 'passed' : 'failed';
    const times = { startedAt: new Date(started).toISOString(), durationMs: Date.now() - started };
    const entry = secrets.redactAll({
      command: command.name,
      result,
      ...times,
      error,
      steps,
      data: execution.data,
    } as const);
    await addToReport(reportDir, entry).catch((failure: unknown) => {
      report({ type: 'warning', text: `No report was written: ${messageOf(failure)}` });
    });
    execution.outputs = { ...execution.outputs, 'report-dir': reportDir };
  }
  return secrets.redactAll(execution);
}

function reportDirOf(given: unknown, env: NodeJS.ProcessEnv): string | undefined {
  if (typeof given === 'string') return resolve(given);
  const temporary = variable('RUNNER_TEMP', env);
  return temporary === undefined ? undefined : join(temporary, 'cluster-e2e-report');
}

/** Ends the process once its output has been written, whatever connections are still open. */
export async function exit(code: number): Promise<never> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))),
  );
  process.exit(code);
}
