import { InputError } from '../../base/errors.js';
import { present } from '../../base/lists.js';
import { cleanupCommandFor } from '../../cluster/job.js';
import { noteProvisioned } from '../../cluster/unnamed/provisioned.js';
import { loadKubeconfig } from '../../kube/kubeconfig.js';
import { pinOf } from '../../kube/pin.js';
import { provisionOptions } from '../../lifecycle/options.js';
import { planInEachRegion, withAttempts } from '../../lifecycle/attempts.js';
import { planCluster, type Planned } from '../../lifecycle/plan.js';
import { provision } from '../../lifecycle/provision.js';
import { describePlan, type RunResult } from '../../lifecycle/sequence.js';
import { hiding } from '../../report/events.js';
import { FAULT_OUTPUTS, REGION_OUTPUT, REPORT_OUTPUT, type Command, type Outcome } from '../command.js';
import { clientsOf, toClusterRequest } from './job.js';

export const CLUSTER_OUTPUTS = {
  'cluster-name': "The cluster's name.",
  kubeconfig: "The path of the cluster's kubeconfig.",
  'management-kubeconfig': 'The path of the kubeconfig of the cluster that holds its Cluster object.',
};

export const command: Command<typeof provisionOptions> = {
  options: provisionOptions,
  outputs: { ...CLUSTER_OUTPUTS, ...REGION_OUTPUT, ...FAULT_OUTPUTS, ...REPORT_OUTPUT },
  async perform(settings, session) {
    const { job, cluster } = await toClusterRequest(settings, session.env);
    const places = await planInEachRegion(job, session, async (inRegion, context) =>
      present([await planCluster(cluster, inRegion, context)]),
    );
    const first = onlyOf(places[0]?.planned);
    if (settings.dryRun) return outcomeOfDryRun(await describePlan(first, job, session));

    // Said before anything is made: a fresh run id is known nowhere else, and this process may be killed.
    const onClaim = (name: string): void =>
      session.report({ type: 'info', text: `making ${name}. To remove it: ${cleanupCommandFor(job)}` });
    const clients = { ...clientsOf(settings, session.env), onClaim };
    const made = await withAttempts(places, cluster, clients, session, (place, noting, allowance) =>
      provision(onlyOf(place.planned), place.job, noting, session, { allowance }),
    );
    const { provisioner, region, clusterName, kubeconfig, managementKubeconfig } = made;
    const pin = pinOf(loadKubeconfig(kubeconfig, hiding(session)));
    await noteProvisioned({ clusterName, region, kubeconfig, pin });
    const { runId } = job.leg;
    const outputs = outputsOf(made);
    return {
      passed: true,
      // The library hands this to `validate` as its options.
      data: { result: 'passed', runId, provisioner, region, clusterName, kubeconfig, managementKubeconfig },
      outputs,
      lines: Object.entries({ 'run-id': runId, ...outputs }).map((pair) => pair.join(': ')),
    };
  },
};

function onlyOf([planned]: Planned[] = []): Planned {
  if (!planned)
    throw new InputError('provisioner: none makes nothing. It is for run, e2e.yml and the root action.');
  return planned;
}

export const outcomeOfDryRun = (manifests: string): Outcome => ({
  passed: true,
  data: { result: 'passed', manifests },
  lines: [manifests.trimEnd()],
});

export const outputsOf = (cluster: RunResult['clusters'][number]): Record<string, string> => ({
  'cluster-name': cluster.clusterName ?? '',
  kubeconfig: cluster.kubeconfig,
  ...(cluster.managementKubeconfig && { 'management-kubeconfig': cluster.managementKubeconfig }),
});
