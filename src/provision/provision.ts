import { existsSync } from 'node:fs';
import { confirmAccount } from '../aws/account.js';
import type { Aws, ConnectAws } from '../aws/client.js';
import { SECOND } from '../base/duration.js';
import { InputError, messageOf } from '../base/errors.js';
import { writePrivateFile } from '../base/folders.js';
import { pending, waitFor, withDeadline } from '../base/wait.js';
import { addTags } from '../cleanup/retagging.js';
import type { GitHubAccess } from '../github/access.js';
import { clusterName, kindClusterName } from '../identity/names.js';
import { kubernetesClusterKey } from '../identity/tags.js';
import { Kube } from '../kube/client.js';
import {
  AWS_CLUSTERS,
  clusterReady,
  CLUSTERS,
  readKubeconfigOf,
  type ClusterRef,
} from '../kube/cluster-api.js';
import { kubeconfigPathOf } from '../kube/kind.js';
import { parseKubeconfig } from '../kube/kubeconfig.js';
import { manifest, NAMESPACES, type Manifest } from '../kube/objects.js';
import { step, type Context, type Step } from '../report/events.js';
import { failingFast } from '../validate/diagnosis/fail-fast.js';
import { concealSecrets, holdInquest } from '../validate/diagnosis/inquest.js';
import { ensureControllers, type Management } from './controllers.js';
import { ensureKind, openGivenManagement, openHost, type Host } from './management.js';
import { manifestsFor } from './manifests.js';
import { checkProvisionOptions, type ProvisionOptions } from './options.js';
import { claim, hasClaimed, JOB_ANNOTATION, refuseTakenName } from './ownership.js';
import { preflight } from './preflight.js';
import type { HostNetwork } from './templates/hosted.js';
import { toYaml } from './templates/spec.js';
import { publicReleases, type Releases } from './tools.js';

export interface ProvisionClients {
  connectAws: ConnectAws;
  github: GitHubAccess;
  /** Hears of each cluster, kind's included, just before this job makes it, so that it can be removed. */
  onClaim?: (name: string) => void;
  /** Hears which account it works in. */
  onAccount?: (id: string) => void;
}

export interface Provisioned {
  clusterName: string;
  kubeconfig: string;
  /** The cluster that holds its Cluster object. */
  managementKubeconfig: string;
}

/** Makes the cluster and waits until it is ready. Doing it twice is harmless. */
export async function provision(
  options: ProvisionOptions,
  clients: ProvisionClients,
  outer: Context,
): Promise<Provisioned> {
  const name = checkProvisionOptions(options);
  return withDeadline(outer.signal, options.timeoutMs, async (signal) => {
    const context = { ...outer, signal };
    const aws = clients.connectAws({ region: options.region, signal });
    const releases = publicReleases(clients.github);

    const { management, network } = await step(
      context,
      { name: 'prepare', subject: name },
      async (speaker) => {
        const account = await confirmAccount(aws, options.accountId);
        speaker.info(`account ${account}, region ${aws.region}`);
        clients.onAccount?.(account);
        await preflight(aws, options, hasClaimed(name), speaker);
        const place = await placeFor(options, { ...clients, aws, releases }, speaker);
        await ensureControllers(place.management, aws, releases, speaker);
        return place;
      },
    );

    const subject = { ...options, clusterName: name, managementKubeconfig: management.kubeconfig };
    let isOurs = false as boolean;
    const onClaim = (): void => {
      isOurs = true;
      clients.onClaim?.(name);
    };
    await concealSecrets(subject, context);
    try {
      return await failingFast(subject, context, (watched) =>
        step(watched, { name: 'provision', subject: name }, (speaker) =>
          create(options, { management, network, aws, onClaim }, speaker),
        ),
      );
    } catch (error) {
      // Under a name that was refused is somebody else's cluster, which is not ours to examine or keep.
      if (isOurs)
        await holdInquest(
          subject,
          { step: 'provision', message: messageOf(error) },
          clients.connectAws,
          outer,
        );
      throw error;
    }
  });
}

interface Site {
  management: Management;
  network: HostNetwork | undefined;
  aws: Aws;
  onClaim: () => void;
}

async function create(
  options: ProvisionOptions,
  { management, network, aws, onClaim }: Site,
  speaker: Step,
): Promise<Provisioned> {
  const name = clusterName(options.leg, options.controlPlane);
  const ref = { name, namespace: options.namespace };
  const { kube } = management;
  await refuseTakenName(name, await kube.get(CLUSTERS, ref), aws);
  const token = await claim(name);
  onClaim();

  const earlier = (await kube.get(AWS_CLUSTERS, ref))?.spec?.additionalTags;
  const manifests = manifestsFor(options, network, earlier);
  for (const { kind, metadata } of manifests) {
    if (kind === CLUSTERS.kind) metadata.annotations = { [JOB_ANNOTATION]: token };
  }
  if (network) await shareSubnets(aws, network, name);
  await applyAll(kube, ref.namespace, manifests);
  if (network) await markInfrastructureReady(kube, ref);

  await clusterReady(kube, ref, speaker);
  return {
    clusterName: name,
    kubeconfig: await saveKubeconfig(kube, ref, speaker),
    managementKubeconfig: management.kubeconfig,
  };
}

/** The manifests that `provision` would apply. Only a hosted cluster's need anything to be read. */
export async function renderManifests(options: ProvisionOptions, context: Context): Promise<string> {
  const name = checkProvisionOptions(options);
  const host =
    options.controlPlane === 'hosted'
      ? await withDeadline(context.signal, options.timeoutMs, (signal) =>
          step({ ...context, signal }, { name: 'prepare', subject: name }, (speaker) =>
            hostFor(options, speaker),
          ),
        )
      : undefined;
  return manifestsFor(options, host?.network).map(toYaml).join('---\n');
}

async function placeFor(
  options: ProvisionOptions,
  { aws, releases, onClaim }: ProvisionClients & { aws: Aws; releases: Releases },
  speaker: Step,
): Promise<{ management: Management; network?: HostNetwork }> {
  const { controlPlane, managementKubeconfig, leg } = options;
  if (controlPlane === 'hosted') return hostFor(options, speaker);
  if (managementKubeconfig !== undefined)
    return { management: openGivenManagement(managementKubeconfig, leg, speaker) };
  const management = await ensureKind(leg, releases, speaker, async () => {
    await refuseTakenName(clusterName(leg, controlPlane), undefined, aws);
    onClaim?.(kindClusterName(leg));
  });
  return { management };
}

function hostFor(
  { host, managementKubeconfig, leg, namespace, region }: ProvisionOptions,
  speaker: Step,
): Promise<Host> {
  const ownKind = kubeconfigPathOf(kindClusterName(leg));
  if (managementKubeconfig === undefined && !existsSync(ownKind)) {
    throw new InputError(
      'A hosted cluster needs a host. Provision a standalone cluster first, with the same run-id and name, ' +
        'or give host and management-kubeconfig.',
    );
  }
  const holder = openGivenManagement(managementKubeconfig ?? ownKind, leg, speaker).kube;
  return openHost(holder, { name: host ?? clusterName(leg, 'standalone'), namespace }, leg, region, speaker);
}

/** The hosted cluster's cloud controller passes over subnets that are tagged only for another cluster. */
async function shareSubnets(aws: Aws, { subnets }: HostNetwork, name: string): Promise<void> {
  await addTags(
    aws,
    subnets.map(({ id }) => id),
    { [kubernetesClusterKey(name)]: 'shared' },
  );
}

async function applyAll(kube: Kube, namespace: string, manifests: Manifest[]): Promise<void> {
  if (!(await kube.get(NAMESPACES, { name: namespace })))
    await kube.apply(manifest(NAMESPACES, { name: namespace }));
  for (const object of manifests) await kube.apply(object);
}

/** The AWS provider ignores an AWSCluster that something else manages, and so never marks it ready. */
async function markInfrastructureReady(kube: Kube, ref: ClusterRef): Promise<void> {
  const stored = await kube.patch(AWS_CLUSTERS, ref, { status: { ready: true } }, 'status');
  if (stored.status?.ready !== true)
    throw new Error(`The API server dropped status.ready from AWSCluster ${ref.name}.`);
}

/** The Secret can exist before the API server's address resolves from here. */
async function saveKubeconfig(management: Kube, ref: ClusterRef, speaker: Step): Promise<string> {
  const kubeconfig = await waitFor(
    `the API of ${ref.name}`,
    async () => {
      const text = await readKubeconfigOf(management, ref);
      if (text === undefined) return pending('there is no kubeconfig Secret');
      const guest = Kube.connect(parseKubeconfig(text, speaker.hide), {
        signal: speaker.signal,
        patienceMs: 0,
      });
      return guest.text({ path: '/api' }).then(
        () => text,
        (error: unknown) => pending(messageOf(error)),
      );
    },
    speaker,
    { intervalMs: 2 * SECOND },
  );
  await writePrivateFile(kubeconfigPathOf(ref.name), kubeconfig);
  return kubeconfigPathOf(ref.name);
}
