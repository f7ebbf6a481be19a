// What `eksctl` is inside the sandbox. Like the real one, it is a process of its own that talks only to AWS and the cluster.
import { parseArgs } from 'node:util';
import { messageOf } from '../../../src/base/errors.js';
import { scaleGroup, upgradeCluster, upgradeGroup } from './change.js';
import { loadConfig } from './config.js';
import { createCluster } from './create.js';
import { deleteCluster } from './delete.js';
import { Session, VERSION } from './session.js';

type Flags = Partial<Record<string, string | boolean>>;

const COMMON = ['color', 'timeout', 'verbose'];
const SWITCHES = ['wait', 'disable-nodegroup-eviction', 'approve'];
const SIZES = ['nodes', 'nodes-min', 'nodes-max'];
const SHORT: Partial<Record<string, string>> = {
  'config-file': 'f',
  name: 'n',
  region: 'r',
  color: 'C',
  verbose: 'v',
  wait: 'w',
};

function required(flags: Flags, name: string): string {
  if (typeof flags[name] !== 'string') throw new Error(`--${name} must be set`);
  return flags[name];
}

const sessionOf = (flags: Flags, name: string): Session =>
  new Session(required(flags, name), required({ region: process.env.AWS_REGION, ...flags }, 'region'));

const COMMANDS: Partial<Record<string, { flags: string[]; run: (flags: Flags) => unknown }>> = {
  version: { flags: [], run: () => console.log(VERSION) },
  'create cluster': {
    flags: ['config-file'],
    run: (flags) => createCluster(loadConfig(required(flags, 'config-file'))),
  },
  'upgrade cluster': {
    flags: ['name', 'region', 'version', 'approve'],
    run: (flags) =>
      upgradeCluster(sessionOf(flags, 'name'), required(flags, 'version'), flags.approve === true),
  },
  'upgrade nodegroup': {
    flags: ['cluster', 'region', 'name', 'kubernetes-version'],
    run: (flags) =>
      upgradeGroup(
        sessionOf(flags, 'cluster'),
        required(flags, 'name'),
        required(flags, 'kubernetes-version'),
      ),
  },
  'scale nodegroup': {
    flags: ['cluster', 'region', 'name', ...SIZES],
    run: (flags) =>
      scaleGroup(
        sessionOf(flags, 'cluster'),
        required(flags, 'name'),
        SIZES.map((name) => (name in flags ? Number(flags[name]) : undefined)),
      ),
  },
  'delete cluster': {
    flags: ['name', 'region', 'wait', 'disable-nodegroup-eviction'],
    run: (flags) => deleteCluster(sessionOf(flags, 'name'), flags.wait === true),
  },
};

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
try {
  const words = process.argv.slice(2, 4).filter((word) => !word.startsWith('-'));
  const command = COMMANDS[words.join(' ')];
  if (!command) throw new Error(`the sandbox's eksctl has no command "${words.join(' ')}"`);
  const options = Object.fromEntries(
    [...COMMON, ...command.flags].map((name) => [
      name,
      {
        type: SWITCHES.includes(name) ? 'boolean' : 'string',
        ...(SHORT[name] && { short: SHORT[name] }),
      } as const,
    ]),
  );
  await command.run(parseArgs({ args: process.argv.slice(2 + words.length), options }).values);
  process.exit(0);
} catch (error) {
  console.error(`Error: ${messageOf(error)}`);
  process.exit(1);
}
