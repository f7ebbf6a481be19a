import type { Aws } from '../../aws/client.js';
import { SECOND } from '../../base/duration.js';
import { messageOf } from '../../base/errors.js';
import { kubeconfigPathOf, writePrivateFile } from '../../base/folders.js';
import { count } from '../../base/lists.js';
import { merged } from '../../base/records.js';
import { pending, waitFor, withEnd, type Pending } from '../../base/wait.js';
import type { ClusterRef } from '../../cluster/cluster.js';
import { clusterName } from '../../identity/names.js';
import { kubernetesClusterKey } from '../../identity/tags.js';
import { ec2Tagging } from '../../inventory/kinds/ec2/common.js';
import { Kube } from '../../kube/client.js';
import { parseKubeconfig } from '../../kube/kubeconfig.js';
import { applyManifests } from '../../kube/manifest-files.js';
import { isOfKind, type Manifest } from '../../kube/objects.js';
import type { Step } from '../../report/events.js';
import { readAddons } from './addons.js';
import { applyAll, refuseOthersObjects, requireClusterClass, writeRecord } from './apply.js';
import { lastingKubeconfig, serviceAccountKubeconfig } from './eks/kubeconfig.js';
import { abandon, followInfrastructure, NotCleanable } from './infrastructure.js';
import { AWS_CLUSTERS, isRoot, MANAGED_BY, readKubeconfigOf, rootKindOf } from './kinds.js';
import { manifestsFor, tagsFor } from './manifests.js';
import type { ProvisionOptions } from './options.js';
import { claim, JOB_ANNOTATION, refuseTakenName } from '../../cluster/ownership.js';
import { clusterReady } from './readiness.js';
import { readRecord, secretsManifest } from './record.js';
import type { HostNetwork } from './templates/hosted.js';

export interface Placement {
  management: Kube;
  /** Nothing but this cluster lives in a kind cluster of the job's. */
  isKind: boolean;
  network: HostNetwork | undefined;
  aws: Aws;
  account: string;
  /** Called once the name is known to be this job's, before anything is made. */
  onClaim: () => void;
}

/** Applies the cluster's objects, waits until it is ready, and returns the path of its kubeconfig. */
export async function create(
  options: ProvisionOptions,
  { management, isKind, network, aws, account, onClaim }: Placement,
  step: Step,
): Promise<string> {
  const name = clusterName(options.leg, options.controlPlane);
  const ref = { name, namespace: options.namespace };
  const tags = tagsFor(options, (await readRecord(management, ref))?.tags);
  const secrets = new Set<string>();
  const manifests = manifestsFor(options, (secret) => secrets.add(secret), network, tags);
  for (const secret of secrets) step.hide(secret);

  await refuseTakenName(name, await management.get(await rootKindOf(management, ref), ref), aws);
  if (!isKind) await refuseOthersObjects(management, name, manifests);
  await requireClusterClass(management, isKind, manifests, step);
  const annotations = { [JOB_ANNOTATION]: await claim(name) };
  onClaim();

  await writeRecord(management, { ...ref, account, region: aws.region, tags }, manifests, step);
  const used = usedIn(manifests, [...secrets]);
  if (used.length > 0) await management.apply(secretsManifest(ref, used));
  await applyAll(
    management,
    manifests.map((object) => (isRoot(object) ? merged(object, { metadata: { annotations } }) : object)),
    step,
  );
  // The hosted cluster's cloud controller passes over subnets that are tagged only for another cluster.
  if (network) await ec2Tagging.add(aws, network.subnets, { [kubernetesClusterKey(name)]: 'shared' });

  const infrastructure = manifests.find((object) => isOfKind(object, AWS_CLUSTERS));
  if (infrastructure?.metadata.annotations?.[MANAGED_BY] === 'k0smotron')
    await markReady(management, infrastructure);
  await withEnd(step.signal, (signal) => {
    const running = { ...step, signal };
    const ready = clusterReady(management, ref, running);
    const beside = Promise.all([
      followInfrastructure(management, ref, aws, tags, running),
      openWithAddons(management, ref, readAddons(options.addons), running),
    ]).catch(async (error: unknown) => {
      // After a time-out, it is the wait for readiness that can say what was in the way.
      if (signal.aborted) await ready;
      throw error;
    });
    return Promise.all([ready, beside]);
  }).catch((error: unknown) => {
    if (error instanceof NotCleanable) return abandon(management, ref, error, step);
    throw error;
  });
  return kubeconfigPathOf(name);
}

/** A variable is also looked up for a comment or an unused default, which must not put its value in the cluster. */
function usedIn(manifests: Manifest[], secrets: string[]): string[] {
  const text = JSON.stringify(manifests);
  return secrets.filter((secret) => secret !== '' && text.includes(JSON.stringify(secret).slice(1, -1)));
}

/** The AWS provider ignores an AWSCluster that k0smotron manages, and releases of that before 1.5.4 never mark it ready. */
async function markReady(kube: Kube, { metadata }: Manifest): Promise<void> {
  const stored = await kube.patch(AWS_CLUSTERS, metadata, { status: { ready: true } }, 'status');
  if (stored.status?.ready !== true)
    throw new Error(`The API server dropped status.ready from AWSCluster ${metadata.name}.`);
}

/** Saves the kubeconfig once the API answers, and applies the add-ons, without which the nodes may never be Ready. */
async function openWithAddons(
  management: Kube,
  ref: ClusterRef,
  addons: Manifest[],
  step: Step,
): Promise<void> {
  const { signal, hide } = step;
  const open = async (): Promise<string | Pending> => {
    const text = await readKubeconfigOf(management, ref);
    if (text === undefined) return pending('there is no kubeconfig Secret');
    // The Secret can exist long before any machine does.
    const guest = Kube.connect(parseKubeconfig(text, hide), { signal });
    return guest
      .with({ patienceMs: 0 })
      .text({ path: '/api' })
      .then(
        () => text,
        (error: unknown) => pending(messageOf(error)),
      );
  };
  const text = await waitFor(`the API of ${ref.name}`, open, { signal }, { intervalMs: SECOND });
  const kubeconfig = await lastingKubeconfig(management, ref, text, step, () =>
    serviceAccountKubeconfig(text, step),
  );
  await writePrivateFile(kubeconfigPathOf(ref.name), kubeconfig);
  await applyManifests(Kube.connect(parseKubeconfig(kubeconfig, hide), { signal }), addons, step);
  if (addons.length > 0) step.info(`applied ${count(addons.length, 'object')} from addons`);
}
