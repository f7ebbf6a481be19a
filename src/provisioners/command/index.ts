import type { Provisioner } from '../../cluster/provisioner.js';
import { checkRequest, downOptions, ownOptions, type CommandRequest } from './options.js';

/** Whatever the user's own tool makes. Its parts load when they are called. */
export const command: Provisioner<CommandRequest> = {
  name: 'command',
  takes: [],
  options: ownOptions,
  openOptions: downOptions,
  isImplied: ({ upCommand }) => upCommand !== undefined,
  whyNoDeletion: ({ downCommand }) => (downCommand === undefined ? 'there is no down-command' : undefined),
  stages(request) {
    checkRequest(request);
    return Promise.resolve([request]);
  },
  plan: async (request) => (await import('./up.js')).describe(request),
  up: async (...given) => (await import('./up.js')).up(...given),
  open: async (address, access) =>
    address.provisioner === 'command' ? (await import('./open.js')).openMade(address, access) : undefined,
};
