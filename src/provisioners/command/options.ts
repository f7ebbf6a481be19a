import { InputError } from '../../base/errors.js';
import type { Options, Settings } from '../../base/options.js';
import { text } from '../../base/values.js';
import type { ClusterRequest } from '../../cluster/request.js';
import { environmentOptions } from '../../cluster/user-commands.js';
import { clusterName } from '../../identity/names.js';

export const ownOptions = {
  'up-command': {
    description:
      'A shell command that makes the cluster `$E2E_CLUSTER_NAME` with your own tool, and writes its kubeconfig to `$KUBECONFIG`.',
    value: text,
  },
  'down-command': {
    description:
      'A shell command that takes down what `up-command` made. The `deletion` phase runs it. Cleanup does not need it.',
    value: text,
  },
} satisfies Options;

export const downOptions = {
  'down-command': ownOptions['down-command'],
  ...environmentOptions,
} satisfies Options;

export type CommandRequest = ClusterRequest & Settings<typeof ownOptions & typeof environmentOptions>;

export function checkRequest({ upCommand, leg }: CommandRequest): { name: string; upCommand: string } {
  if (upCommand === undefined) throw new InputError('The command provisioner needs up-command.');
  return { name: clusterName(leg, 'standalone'), upCommand };
}
