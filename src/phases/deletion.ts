import { isDeepStrictEqual } from 'node:util';
import type { Aws } from '../aws/client.js';
import { MINUTE, SECOND } from '../base/duration.js';
import { summarise } from '../base/lists.js';
import { pending, waitFor, withDeadline, type Pending } from '../base/wait.js';
import { clusterGone, removeRemains } from '../provisioners/cluster-api/stop/cluster-remains.js';
import { keepOn } from '../provisioners/cluster-api/stop/cluster-objects.js';
import { stuckInfrastructure, type Task } from '../cleanup/plan.js';
import { label } from '../inventory/resource.js';
import { addTags, removeTags } from '../inventory/retagging.js';
import { Scanner, type RegionScan } from '../inventory/scanner.js';
import { parseClusterName } from '../identity/names.js';
import { clusterOfEtcdClaim, TAG } from '../identity/tags.js';
import { Kube } from '../kube/client.js';
import {
  CLUSTERS,
  isHosted,
  readKubeconfigOf,
  requireCluster,
  rootKindOf,
  type Cluster,
  type ClusterRef,
} from '../provisioners/cluster-api/kinds.js';
import { parseKubeconfig } from '../kube/kubeconfig.js';
import { isTrue, nameOf } from '../kube/objects.js';
import type { Step } from '../report/events.js';
import type { Phase } from './runner/phase.js';
import { releaseCloudResources } from '../kube/release.js';

/** The controllers have finished by then, so only AWS's own delays are left to wait for. */
const TIME_FOR_AWS_TO_SETTLE = 5 * MINUTE;

export const deletion: Phase = async ({ managed, aws, repository }, step) => {
  if (!managed || !aws)
    throw new Error("Deletion needs a management cluster, the cluster's name and its region.");
  const deleted = await deleteCluster(managed.management, managed.ref, { aws, repository, step });
  return `${deleted.join(' and ')} deleted, and AWS lists nothing of ${deleted.length > 1 ? 'them' : 'it'}`;
};

interface Deleting {
  aws: Aws;
  repository: string | undefined;
  step: Step;
}

/** Returns the names of the clusters that went: those that it hosted, then its own. */
async function deleteCluster(management: Kube, ref: ClusterRef, deleting: Deleting): Promise<string[]> {
  const { aws, repository, step } = deleting;
  const cluster = await requireCluster(management, ref);

  const scanner = new Scanner([aws], {
    selector: { by: 'clusters', names: [ref.name] },
    repository,
    volumesWillDetach: true,
    includesUnsupported: true,
  });
  const look = async (): Promise<RegionScan> => {
    const { regions, failures } = await scanner.scan();
    // A listing that failed could hide a keep tag.
    if (failures[0]) throw failures[0];
    const [scan] = regions as [RegionScan];
    const keep = keepOn((await requireCluster(management, ref)).metadata);
    const why =
      keep === undefined ? scan.selection.whySpared(ref.name) : `its Cluster has ${TAG.keep}=${keep}`;
    if (why !== undefined) throw new Error(`${ref.name} is not deleted: ${why}.`);
    return scan;
  };
  await look();

  // From the Cluster's own Secret, never from an option: this empties whichever cluster it opens.
  const kubeconfig = hasApi(cluster) ? await readKubeconfigOf(management, ref) : undefined;
  const guest =
    kubeconfig === undefined
      ? undefined
      : Kube.connect(parseKubeconfig(kubeconfig, step.hide), { signal: step.signal });
  const deleted: string[] = [];
  if (guest) {
    for (const hosted of await clustersHostedBy(guest, ref.name)) {
      deleted.push(...(await deleteCluster(guest, hosted, deleting)));
    }
  }

  await prepareInAws(await look(), ref.name);
  if (guest) {
    await releaseCloudResources(
      guest,
      `the load balancers and volumes of ${ref.name} to go`,
      { services: true, isTaken: () => true },
      step,
    );
  }

  // That wait may have been long.
  await look();
  // Only the root object: deleting the others with it leaves machines that nothing can remove.
  await management.delete(await rootKindOf(management, ref), ref);
  await clusterGone(management, ref, step);
  if (isHosted(cluster)) {
    const isTaken = ({ name, namespace }: { name?: string; namespace?: string }): boolean =>
      namespace === ref.namespace && clusterOfEtcdClaim(name) === ref.name;
    await releaseCloudResources(
      management,
      `the etcd volumes of ${ref.name} to go`,
      { services: false, isTaken },
      step,
    );
  }

  await removeRemains(management, ref, step);
  await nothingListed(scanner, ref.name, step);
  return [...deleted, ref.name];
}

/** A standalone cluster has its kubeconfig Secret before it has any machine. */
const hasApi = (cluster: Cluster): boolean =>
  !cluster.metadata.deletionTimestamp &&
  (cluster.status?.initialization?.controlPlaneInitialized ?? isTrue(cluster, 'ControlPlaneInitialized'));

/** Deleting a host first would orphan these clusters' machines. Another job's are not ours to delete. */
async function clustersHostedBy(guest: Kube, host: string): Promise<ClusterRef[]> {
  const clusters = await guest.listIfServed({ api: CLUSTERS });
  const own = parseClusterName(host);
  const others = clusters
    .map(nameOf)
    .filter((name) => !own || !isDeepStrictEqual(parseClusterName(name), own));
  if (others.length > 0)
    throw new Error(`${host} still holds clusters that are not of its job: ${summarise(others)}.`);
  return clusters.map(({ metadata: { name, namespace = 'default' } }) => ({ name, namespace }));
}

/** Looks beforehand, so that the wrong account cannot pass for an empty one, and nobody else loses their network. */
async function prepareInAws(before: RegionScan, name: string): Promise<void> {
  const inUse = stuckInfrastructure(before, name).map(({ resource, why }) => `${resource.id} ${why}`);
  if (inUse.length > 0) throw new Error(`${name} cannot be deleted: ${summarise(inUse, 3, '; ')}`);
  if (before.doomed.length === 0) {
    throw new Error(
      `AWS lists nothing of ${name} in ${before.aws.region} even before its deletion. ` +
        'Are the account, region and repository the right ones?',
    );
  }
  await retag(before.aws, before.tasks, 'stamp');
}

async function retag(aws: Aws, tasks: Task[], action: 'stamp' | 'unmark'): Promise<void> {
  for (const { resource, tags = {} } of tasks.filter((task) => task.action === action)) {
    await (action === 'stamp' ? addTags : removeTags)(aws, [resource.id], tags);
  }
}

function nothingListed(scanner: Scanner, name: string, step: Step): Promise<void> {
  const check = async (): Promise<Pending | undefined> => {
    scanner.forget();
    const listed = await scanner.scan();
    const isEmpty = listed.regions.every(({ doomed }) => doomed.length === 0);
    const { regions, failures } = isEmpty ? await scanner.withUnsupported() : listed;
    const [{ aws, doomed, stuck, kept, tasks }] = regions as [RegionScan];
    // No controller knows of the `shared` tags that provisioning put on the host's subnets.
    await retag(aws, tasks, 'unmark');
    // What was tagged to be kept in the meantime is still there.
    const left = [...doomed, ...[...stuck, ...kept].map(({ resource }) => resource)].map(
      (resource) => `${resource.kind} ${label(resource)}`,
    );
    const obstacles = [...left.map((item) => `${item} is left`), ...failures.map(({ message }) => message)];
    return obstacles.length === 0 ? undefined : pending(summarise(obstacles, 8, '; '));
  };
  return withDeadline(step.signal, TIME_FOR_AWS_TO_SETTLE, (signal) =>
    waitFor(`AWS to list nothing of ${name}`, check, { ...step, signal }, { intervalMs: 2 * SECOND }),
  );
}
