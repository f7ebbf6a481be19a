import { connectCluster } from '../../lifecycle/connect.js';
import { step } from '../../report/events.js';
import type { Command } from '../command.js';
import { oneClusterOptions, openOneCluster } from './one-cluster.js';

export const command: Command<typeof oneClusterOptions> = {
  options: oneClusterOptions,
  outputs: {},
  readsReports: true,
  async perform(settings, session) {
    const { aws, clusterName } = await openOneCluster(settings, session.signal);
    const kubeconfig = await step(session, { name: 'connect', subject: clusterName }, (running) =>
      connectCluster(aws, clusterName, running),
    );
    return { passed: true, data: { result: 'passed', clusterName, kubeconfig }, lines: [kubeconfig] };
  },
};
