import { expect, test } from '@jest/globals';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parentInVersion2 } from '../../sandbox/kubernetes/cgroups.js';
import { temporaryFolder } from '../support/processes.js';

test.each([
  ['a login session', { '': 'cpuset cpu io memory pids', user: 'memory pids', 'user/session': '' }, ''],
  ['a delegated service', { '': 'cpu memory pids', user: 'cpu memory pids', 'user/session': '' }, 'user'],
  ['a container', { '': '' }, undefined],
])('in cgroup v2, the nodes of %s go below the nearest cgroup that can hold them', (_, tree, parent) => {
  const root = temporaryFolder();
  for (const [path, controllers] of Object.entries(tree)) {
    mkdirSync(join(root, path), { recursive: true });
    writeFileSync(join(root, path, 'cgroup.subtree_control'), `${controllers}\n`);
  }
  expect(parentInVersion2(root, '0::/user/session\n')).toBe(
    parent === undefined ? parent : join(root, parent),
  );
});
