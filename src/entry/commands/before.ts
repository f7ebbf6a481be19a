import { InputError } from '../../base/errors.js';
import { withDeadline } from '../../base/wait.js';
import { claim } from '../../cluster/ownership.js';
import { runUsersCommand } from '../../cluster/user-commands.js';
import { suitePrefix } from '../../identity/names.js';
import { beforeOptions } from '../../lifecycle/options.js';
import { check } from '../../report/events.js';
import { REPORT_OUTPUT, RESULT_OUTPUT, type Command } from '../command.js';
import { legFrom } from './environment.js';

export const command: Command<typeof beforeOptions> = {
  options: beforeOptions,
  outputs: { ...RESULT_OUTPUT, ...REPORT_OUTPUT },
  async perform(settings, session) {
    const { command } = settings;
    if (command === undefined) throw new InputError('command is empty.');
    const setting = { ...settings, leg: legFrom(settings, session.env) };
    // What the command tags must not make the prefix look taken to the next step.
    const prefix = setting.leg && suitePrefix(setting.leg);
    if (prefix !== undefined) await claim(prefix);
    const { status } = await withDeadline(session.signal, settings.timeoutMs, (signal) =>
      check({ ...session, signal }, { name: 'before' }, async (running) => {
        await runUsersCommand(command, setting, 'suite', running);
        return 'the command exited with code 0';
      }),
    );
    return {
      passed: status === 'passed',
      data: { result: status },
      outputs: { result: status },
      lines: [`result: ${status}`],
    };
  },
};
