import { SECOND } from '../../src/base/duration.js';
import { CSI_NODES, LEASES, leaseTime, manifest, NODES, PODS, type Pod } from '../../src/kube/objects.js';
import { LOOPBACK } from '../daemon.js';
import { KUBERNETES_VERSION } from '../programs.js';
import { condition, control, each, now, type Manager } from './control-loop.js';
import type { LocalNode, NodeSettings } from './node.js';

const UNINITIALIZED = {
  key: 'node.cloudprovider.kubernetes.io/uninitialized',
  value: 'true',
  effect: 'NoSchedule',
};
const RESOURCES = { cpu: '4', memory: '16Gi', pods: '110' };
const NO_NETWORK =
  'container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady ' +
  'message:Network plugin returns error: cni plugin not initialized';
const RENEW_EVERY = 10 * SECOND;

/** A Node with no machine behind it. It keeps its lease, and reports its pods as running though nothing runs. */
export async function startSimulatedNode(
  cluster: Manager,
  { name, labels, taints, hasCloudProvider, hasCni, kubeletRoot, release }: NodeSettings,
  logPort: number,
): Promise<LocalNode> {
  const lifetime = new AbortController();
  const manager = { ...cluster, signal: AbortSignal.any([cluster.signal, lifetime.signal]) };
  const { kube } = manager;

  const metadata = {
    name,
    labels: { ...labels, 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux' },
    annotations: { 'volumes.kubernetes.io/controller-managed-attach-detach': 'true' },
  };
  const status = {
    addresses: [{ type: 'InternalIP', address: LOOPBACK }],
    daemonEndpoints: { kubeletEndpoint: { Port: logPort } },
    capacity: RESOURCES,
    allocatable: RESOURCES,
    nodeInfo: { kubeletVersion: `v${release?.version ?? KUBERNETES_VERSION}` },
    conditions: conditionsOf(hasCni),
  };
  const body = manifest(NODES, metadata, {
    spec: { taints: hasCloudProvider ? [...taints, UNINITIALIZED] : taints },
    status,
  });
  await kube.create(body);

  let hasNetwork = hasCni;
  let renewedAt = 0;
  control(manager, `node ${name}`, { pods: { api: PODS } }, async ({ pods }) => {
    if (Date.now() - renewedAt > RENEW_EVERY) {
      const spec = {
        holderIdentity: name,
        leaseDurationSeconds: 40,
        renewTime: leaseTime(),
      };
      await kube.apply(manifest(LEASES, { name, namespace: 'kube-node-lease' }, { spec }));
      renewedAt = Date.now();
    }
    await each(
      pods.filter(({ spec }) => spec?.nodeName === name),
      async (pod) => {
        if (pod.metadata.deletionTimestamp) await kube.delete(PODS, pod.metadata, { gracePeriodSeconds: 0 });
        else if (pod.status?.phase === 'Pending' && (hasNetwork || pod.spec?.hostNetwork))
          await kube.patch(PODS, pod.metadata, { status: running(pod) }, 'status');
      },
    );
  });

  return {
    async configureNetwork() {
      if (hasNetwork) return;
      await kube.patch(NODES, { name }, { status: { conditions: conditionsOf(true) } }, 'status');
      hasNetwork = true;
    },
    async startCsiPlugin({ driver, nodeId, topology, kubeletPath }) {
      if (kubeletPath !== kubeletRoot) return;
      await kube.patch(NODES, { name }, { metadata: { labels: topology } });
      await kube.apply(
        manifest(
          CSI_NODES,
          { name },
          { spec: { drivers: [{ name: driver, nodeID: nodeId, topologyKeys: Object.keys(topology) }] } },
        ),
      );
    },
    async upgrade({ version }) {
      await kube.patch(
        NODES,
        { name },
        { status: { nodeInfo: { kubeletVersion: `v${version}` } } },
        'status',
      );
    },
    stop() {
      lifetime.abort();
      return Promise.resolve();
    },
  };
}

const conditionsOf = (hasNetwork: boolean): object[] =>
  [
    hasNetwork ? condition({}, 'Ready', true) : condition({}, 'Ready', false, 'KubeletNotReady', NO_NETWORK),
    ...['MemoryPressure', 'DiskPressure', 'PIDPressure'].map((type) => condition({}, type, false)),
  ].map((state) => ({ ...state, lastHeartbeatTime: now() }));

const running = ({ spec }: Pod): object => ({
  phase: 'Running',
  conditions: ['PodScheduled', 'Initialized', 'ContainersReady', 'Ready'].map((type) =>
    condition({}, type, true),
  ),
  containerStatuses: spec?.containers.map(({ name, image }) => ({
    name,
    image,
    imageID: '',
    ready: true,
    restartCount: 0,
    state: { running: { startedAt: now() } },
  })),
});
