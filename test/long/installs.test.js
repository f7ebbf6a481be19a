// The main job, from each way of getting the package.
import { beforeAll, expect, test } from '@jest/globals';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { BUILD, ROOT } from '../support/paths.js';
import { start, temporaryFolder } from '../support/processes.js';

const shell = (script, cwd) => start('sh', ['-ec', script], { cwd }).ended;

let repository;
beforeAll(async () => {
  repository = temporaryFolder();
  for (const name of ['package.json', 'package-lock.json', 'LICENSE', 'README.md', 'action.yml', 'actions'])
    cpSync(join(ROOT, name), join(repository, name), { recursive: true });
  cpSync(BUILD, join(repository, 'dist'), { recursive: true });
  const commit = 'git init; git add .; git -c user.name=test -c user.email=test@example.com commit -m test';
  expect(await shell(commit, repository)).toExitWith(0);
});

const INSTALL = "echo '{}' > package.json; npm install --no-audit";
const RUN = 'node_modules/.bin/cluster-e2e sandbox';

test.each([
  ['a clone', () => `git clone ${repository} .; npm start`],
  ["npm pack's tarball", () => `npm pack --silent ${repository}; ${INSTALL} ./cluster-e2e-*.tgz; ${RUN}`],
  ['a git URL', () => `${INSTALL} git+file://${repository}; ${RUN}`],
])('the main job passes from %s', async (_, script) => {
  const ran = await shell(script(), temporaryFolder());
  expect(ran).toExitWith(0);
  expect(ran.all).toMatch(/e2e-\w+-1-standalone deleted, and AWS lists nothing of it/);
});
