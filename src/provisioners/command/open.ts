import { existsSync } from 'node:fs';
import { InputError } from '../../base/errors.js';
import { kubeconfigPathOf } from '../../base/folders.js';
import { summarise } from '../../base/lists.js';
import type { Settings } from '../../base/options.js';
import type { ChecksFor, Cluster, ClusterAddress, OpenAccess } from '../../cluster/cluster.js';
import { openKubeconfig } from '../../cluster/connect.js';
import { runUsersCommand, type CommandSetting } from '../../cluster/user-commands.js';
import type { Kube } from '../../kube/client.js';
import { releaseCloudResources } from '../../kube/release.js';
import { REAL_NODES } from '../../kube/workloads.js';
import type { Step } from '../../report/events.js';
import type { downOptions } from './options.js';
import { reachOf } from './reach.js';

type Address = ClusterAddress & CommandSetting & Settings<typeof downOptions>;

/** A cluster that `up-command` made. Without a kubeconfig, the one that it wrote is used. */
export function openMade(given: Address, access: OpenAccess): Promise<Cluster> {
  const saved = kubeconfigPathOf(given.clusterName ?? '');
  const address = { ...given, kubeconfig: given.kubeconfig ?? (existsSync(saved) ? saved : undefined) };
  const kube = openKubeconfig(address.kubeconfig, access);
  if (!kube && !access.mayBeDown)
    throw new InputError('A cluster of the command provisioner needs kubeconfig.');
  return Promise.resolve({
    kube,
    ...(kube && { delete: (checksFor, step) => takeDown(address, kube, access, checksFor, step) }),
  });
}

async function takeDown(
  address: Address,
  cluster: Kube,
  { connectAws }: OpenAccess,
  checksFor: ChecksFor,
  step: Step,
): Promise<string[]> {
  const { clusterName: name, region, repository, downCommand } = address;
  if (downCommand === undefined || name === undefined || region === undefined)
    throw new Error('The deletion phase needs down-command, cluster-name and a region.');
  const kube = cluster.with({ signal: step.signal });
  const nodes = await kube.list(REAL_NODES);
  const { missed, otherNames } = await reachOf(
    connectAws({ region, signal: step.signal }),
    name,
    repository,
    nodes,
  );
  // The kubeconfig may open another cluster, whose Services and claims are not ours.
  if (missed.length > 0) throw new Error(`${name} is not deleted: ${summarise(missed, 3, '; ')}.`);

  const checks = checksFor(name, otherNames);
  await checks.prepare();
  // The tool knows nothing of what the cluster's own controllers made. With no node, none of them runs.
  if (nodes.length > 0) {
    const all = { services: true, isTaken: () => true };
    await releaseCloudResources(kube, `the load balancers and volumes of ${name} to go`, all, step);
    await checks.refuseIfKept();
  }
  await runUsersCommand(downCommand, address, 'cluster', step);
  await checks.nothingLeft();
  return [name];
}
