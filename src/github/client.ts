import { getOctokitOptions, GitHub } from '@actions/github/lib/utils';
import { SECOND } from '../base/duration.js';
import type { GitHubAccess } from './access.js';

export type Octokit = InstanceType<typeof GitHub>;

const CALL_TIMEOUT = 20 * SECOND;

export function connectGitHub({ apiUrl, token }: GitHubAccess): Octokit {
  // Failures are the caller's to report; Octokit would print them on its own.
  const quiet = (): void => undefined;
  const options = { baseUrl: apiUrl, log: { debug: quiet, info: quiet, warn: quiet, error: quiet } };
  return new GitHub(token === undefined ? options : getOctokitOptions(token, options));
}

/** Octokit's options for one call that ends with `signal`, or after a while. */
export const within = (signal: AbortSignal): { request: { signal: AbortSignal } } => {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new Error('GitHub did not answer')), CALL_TIMEOUT).unref();
  return { request: { signal: AbortSignal.any([signal, controller.signal]) } };
};

export function splitRepository(repository: string): { owner: string; repo: string } {
  const [owner = '', repo = ''] = repository.split('/');
  return { owner, repo };
}
