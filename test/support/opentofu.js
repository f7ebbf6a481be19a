import { expect } from '@jest/globals';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { installFromConda } from '../../sandbox/programs.js';
import { FIXTURE_KEY } from './fixtures.js';
import { requireNamespace } from './namespace.js';
import { ROOT } from './paths.js';
import { start, temporaryFolder } from './processes.js';

/** The folder with `tofu`. Its AWS provider is in `../plugins`. */
export const installOpenTofu = () =>
  installFromConda('OpenTofu', ['opentofu=1.11.5', 'terraform-provider-aws=6.46.0'], {
    signal: new AbortController().signal,
    say: () => {},
  });

/** Applies the configuration in opentofu/ to the gateway, and throws the state away. */
export async function applyAndForget(programs, endpoint, variables) {
  requireNamespace('OpenTofu');
  const folder = temporaryFolder();
  cpSync(join(ROOT, 'test/support/opentofu'), folder, { recursive: true });
  const env = {
    HOME: folder,
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: FIXTURE_KEY,
    ...Object.fromEntries(
      Object.entries(variables).map(([name, value]) => [
        `TF_VAR_${name}`,
        typeof value === 'string' ? value : JSON.stringify(value),
      ]),
    ),
  };
  for (const args of [
    ['init', `-plugin-dir=${join(programs, '..', 'plugins')}`],
    ['apply', '-auto-approve', '-parallelism=30'],
  ])
    expect(
      await start(join(programs, 'tofu'), [...args, '-input=false', '-no-color'], { cwd: folder, env }).ended,
    ).toExitWith(0);
  rmSync(folder, { recursive: true });
}
