import type { Confirm } from '../cleanup/outcome.js';
import type { Context } from '../report/events.js';
import type { Options, Values } from '../base/options.js';

export interface Outcome {
  passed: boolean;
  /** What `--json` prints. */
  data: object;
  /** What is printed otherwise. */
  lines: string[];
  /** An action's outputs. */
  outputs?: Record<string, string>;
}

export interface Session extends Context {
  env: NodeJS.ProcessEnv;
  reportDir?: string;
  /** Aborts on a second interrupt. */
  finalSignal: AbortSignal;
  /** Present when a person is at the terminal. */
  confirm?: Confirm;
}

export type Perform<Table extends Options> = (values: Values<Table>, session: Session) => Promise<Outcome>;

export interface Command<Table extends Options = Options> {
  name: string;
  summary: string;
  options: Table;
  /** Descriptions, by name. */
  outputs: Record<string, string>;
  /** Loads its code only when it runs, so that cleanup never pays for the Kubernetes client. */
  perform(values: Values<Table>, session: Session): Promise<Outcome>;
  /** After an interrupt it goes on to clean up. Any other command has seconds to stop. */
  outlastsInterrupt?: boolean;
  /** As an action, it runs on in a job that has been cancelled. */
  runsAfterCancel?: boolean;
  /** It reads the reports, and so adds nothing to them. */
  readsReports?: boolean;
}
