import type { Instance } from '@aws-sdk/client-ec2';
import { messageOf } from '../../src/base/errors.js';
import { pending, waitFor } from '../../src/base/wait.js';
import type { LocalNode, NodeSettings } from '../kubernetes/node.js';
import { serveLogs } from '../kubernetes/simulated-logs.js';
import { startSimulatedNode } from '../kubernetes/simulated-node.js';
import { startCluster, type LocalCluster, type Sandbox } from '../sandbox.js';
import { installAddOns } from './add-ons.js';
import type { AwsMachineSpec, UserData } from './kinds.js';

export interface Booting {
  region: string;
  instance: Instance;
  spec: AwsMachineSpec;
  userData: UserData;
}

/** The instances that each standalone control plane runs on. It stops with the last of them. */
const controllersOf = new Map<string, Set<string>>();

/** Does what k0s or kubeadm does on a new instance, until the instance is terminated, by whomever. */
export function boot(sandbox: Sandbox, booting: Booting): void {
  const { instance, spec, userData } = booting;
  // A stock image cannot fetch its user data from Secrets Manager, and so never joins.
  if (spec.imageLookupOrg !== undefined && !spec.cloudInit?.insecureSkipSecretsManager) return;
  const nodeName = userData.node?.name ?? instance.PrivateDnsName ?? '';

  const power = new AbortController();
  const signal = AbortSignal.any([sandbox.signal, power.signal]);
  const run = async (): Promise<void> => {
    const { events } = await sandbox.gateway.region(booting.region);
    events.setMaxListeners(0).on('terminated', (id) => id === instance.InstanceId && power.abort());
    const cluster = userData.controller
      ? await startController(sandbox, booting, signal)
      : await joinable(sandbox, userData.cluster, signal);
    if (!userData.node) return;

    const node = await startNode(sandbox, cluster, { ...userData.node, name: nodeName });
    sandbox.atEnd(node.stop);
    const details = {
      instanceId: instance.InstanceId ?? '',
      zone: instance.Placement?.AvailabilityZone ?? '',
    };
    // Only the answer with a token is limited in its hops, and without one a client falls back on version 1.
    const { httpPutResponseHopLimit = 1, httpTokens } = spec.instanceMetadataOptions ?? {};
    const canReachMetadata =
      spec.iamInstanceProfile !== undefined && (httpPutResponseHopLimit > 1 || httpTokens !== 'required');
    cluster.nodes.set(nodeName, {
      ...node,
      ...details,
      canReachMetadata,
      isWorker: !userData.controller,
    });
    onAbort(signal, () => {
      cluster.nodes.delete(nodeName);
      void node.stop();
    });
  };
  run().catch((error: unknown) => {
    if (!signal.aborted) sandbox.reportError(`${nodeName} did not boot: ${messageOf(error)}`);
  });
}

function onAbort(signal: AbortSignal, act: () => void): void {
  if (signal.aborted) act();
  else signal.addEventListener('abort', act);
}

/** The first controller starts the one control plane that stands for them all. */
function startController(
  sandbox: Sandbox,
  { region, instance, userData }: Booting,
  signal: AbortSignal,
): Promise<LocalCluster> {
  const controllers = controllersOf.get(userData.cluster) ?? new Set<string>();
  const isFirst = controllers.size === 0;
  controllersOf.set(userData.cluster, controllers.add(instance.InstanceId ?? ''));
  const starting = isFirst
    ? startCluster(sandbox, userData.cluster, sandbox.signal, (cluster) =>
        installAddOns(sandbox, cluster, region, userData.controller?.config),
      )
    : joinable(sandbox, userData.cluster, signal);
  onAbort(signal, () => {
    controllers.delete(instance.InstanceId ?? '');
    if (controllers.size === 0) starting.then(({ plane }) => plane.stop()).catch(() => undefined);
  });
  return starting;
}

const joinable = (sandbox: Sandbox, name: string, signal: AbortSignal): Promise<LocalCluster> =>
  waitFor(
    'its control plane',
    () => sandbox.clusters.get(name) ?? pending(''),
    { signal },
    { intervalMs: 100 },
  );

async function startNode(
  { realNodes, hasFault }: Sandbox,
  cluster: LocalCluster,
  settings: NodeSettings,
): Promise<LocalNode> {
  if (!realNodes)
    return startSimulatedNode(
      cluster.manager,
      settings,
      await serveLogs(cluster.plane, () => hasFault('tunnel-down')),
    );
  return (await import('../kubernetes/real-node.js')).startRealNode(realNodes, cluster.plane, settings);
}
