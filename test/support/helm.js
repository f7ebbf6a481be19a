import { join } from 'node:path';
import { installFromConda } from '../../sandbox/programs.js';
import { ROOT } from './paths.js';

export const CHART = join(ROOT, 'test/support/chart');

/** The folder with `helm`. */
export const installHelm = () =>
  installFromConda('Helm', ['kubernetes-helm=4.2.0'], {
    signal: new AbortController().signal,
    say: () => {},
  });
