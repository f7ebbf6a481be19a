// Some programs may run only in a network namespace of their own, so their scenarios run in a second jest inside one.
import { expect } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { installPrograms } from '../../sandbox/programs.js';
import { ROOT } from './paths.js';
import { start } from './processes.js';
import { testUnless } from './sandbox.js';

const canIsolate = spawnSync('unshare', ['--net', 'true']).status === 0;

/** Each scenario has the usual guard against a hang, so this one has to outlast them all. */
const HANG_MS = 3_600_000;

/** Python raises the loopback interface, as `ip` may not be installed. */
const RAISE_LOOPBACK = `"$0" -c 'import fcntl,socket,struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))' && exec "$@"`;

/** A test that runs a file of scenarios. Nothing can be downloaded inside, so `install` runs first, and returns variables for them. */
export function testInNamespace(name, scenarios, install) {
  testUnless(!canIsolate && 'making a network namespace needs root on Linux')(
    name,
    async () => {
      const env = await install();
      const programs = await installPrograms({ signal: new AbortController().signal, say: () => {} });
      const jest = [
        ...[process.execPath, '--experimental-vm-modules', join(ROOT, 'node_modules/jest/bin/jest.js')],
        ...['--config', join(ROOT, 'test/support/scenarios.config.js'), '--verbose', scenarios],
      ];
      const ran = await start(
        'unshare',
        ['--net', 'sh', '-c', RAISE_LOOPBACK, join(programs, 'python'), ...jest],
        { env },
      ).ended;
      expect(ran).toExitWith(0);
      process.stderr.write(`${ran.stderr.match(/^ +✓ .*/gm).join('\n')}\n`);
    },
    HANG_MS,
  );
}

export function requireNamespace(program) {
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
    throw new Error(`${program} runs only in a network namespace of its own.`);
}
