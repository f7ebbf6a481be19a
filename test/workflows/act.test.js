// act may run only in a network namespace of its own, so its scenarios run in a second jest inside one.
import { expect } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { installPrograms } from '../../sandbox/programs.js';
import { ROOT } from '../support/paths.js';
import { start } from '../support/processes.js';
import { testUnless } from '../support/sandbox.js';
import { workflowTools } from '../support/toolkit.js';

const canIsolate = spawnSync('unshare', ['--net', 'true']).status === 0;
const testInNamespace = testUnless(!canIsolate && 'making a network namespace needs root on Linux');

/** Each scenario has the usual guard against a hang, so this one has to outlast them all. */
const HANG_MS = 3_600_000;

for (const scenarios of ['runs', 'cancels']) {
  testInNamespace(
    `the workflows under act: ${scenarios}`,
    async () => {
      // Nothing can be downloaded inside.
      const [tools, programs] = [
        await workflowTools(),
        await installPrograms({ signal: new AbortController().signal, say: () => {} }),
      ];
      const jest = [
        process.execPath,
        '--experimental-vm-modules',
        join(ROOT, 'node_modules/jest/bin/jest.js'),
        '--config',
        join(ROOT, 'test/workflows/jest.config.js'),
        '--verbose',
        scenarios,
      ];
      // Python raises the loopback interface, as `ip` may not be installed.
      const raiseLoopback = `"$0" -c 'import fcntl,socket,struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))' && exec "$@"`;
      const ran = await start(
        'unshare',
        ['--net', 'sh', '-c', raiseLoopback, join(programs, 'python'), ...jest],
        { env: { WORKFLOW_TOOLS: tools } },
      ).ended;
      expect(ran).toExitWith(0);
      process.stderr.write(`${ran.stderr.match(/^ +✓ .*/gm).join('\n')}\n`);
    },
    HANG_MS,
  );
}
