import { InputError } from '../../base/errors.js';
import type { Options } from '../../base/options.js';
import { duration } from '../../base/values.js';
import { commonOptions } from '../../cluster/options.js';
import { extendKeep } from '../../lifecycle/extend.js';
import type { Command } from '../command.js';
import { oneClusterOptions, openOneCluster } from './one-cluster.js';

const options = {
  ...oneClusterOptions,
  'keep-for': {
    description: 'How long from now every cleanup spares it. `0s` releases it.',
    value: duration(30, 0),
  },
  repository: commonOptions.repository,
} satisfies Options;

export const command: Command<typeof options> = {
  options,
  outputs: {},
  readsReports: true,
  async perform(settings, { signal }) {
    const { keepForMs, repository } = settings;
    if (keepForMs === undefined) throw new InputError('extend needs keep-for, such as 4h, or 0s to release.');
    const { aws, clusterName } = await openOneCluster(settings, signal);
    const data = await extendKeep(aws, { clusterName, keepForMs, repository });
    const { keptUntil, problems } = data;
    const done = keptUntil
      ? `${clusterName} is kept until ${keptUntil}`
      : `${clusterName} is released. The next cleanup that selects it deletes it`;
    return { passed: problems.length === 0, data, lines: problems.length > 0 ? problems : [done] };
  },
};
