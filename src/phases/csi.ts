import { SECOND } from '../base/duration.js';
import { summarise, unique } from '../base/lists.js';
import { pending } from '../base/wait.js';
import { volume as ebsVolumes } from '../inventory/kinds/ec2/volume.js';
import { isLive } from '../inventory/resource.js';
import type { Kube } from '../kube/client.js';
import {
  CLAIMS,
  CSI_NODES,
  DAEMON_SETS,
  EVENTS,
  manifest,
  nameOf,
  PODS,
  STORAGE_CLASSES,
  VOLUMES,
  type StorageClass,
  type Volume,
} from '../kube/objects.js';
import { watchUntil } from '../kube/watch.js';
import { nodesForWorkloads, REAL_NODES, stateOfPod, warningAbout } from '../kube/workloads.js';
import type { Step } from '../report/events.js';
import { confirmInAws } from './probes/aws-check.js';
import { hasEnded, outputOf, podsReach, probePod } from './probes/probe-pods.js';
import { withProbe } from './probes/probe.js';
import { NO_DATA_PATH, type Phase, type Target } from './runner/phase.js';

const CLAIM = 'data';
const EBS_DRIVER = 'ebs.csi.aws.com';
/** A new cluster's charts are installed one after another. After this long with nothing new, none is coming. */
const TIME_FOR_A_CHART = 20 * SECOND;

export const csi: Phase = { name: 'csi', stage: 2, needs: () => ({ aws: true }), run };

async function run(target: Target, step: Step): Promise<string> {
  const { guest, dataPath, probeImage: image } = target;
  const storageClass = await defaultClassRegistered(guest, step);
  if (storageClass.reclaimPolicy === 'Retain') {
    throw new Error(
      `The default StorageClass ${nameOf(storageClass)} retains its volumes, so the probe's would be left behind.`,
    );
  }

  return withProbe(target, 'csi', step, async ({ namespace, nonce }) => {
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    await guest.apply(manifest(CLAIMS, { name: CLAIM, namespace }, { spec }));
    // Made even when it need not run: most classes bind a claim only once a pod is scheduled with it.
    const pod = { image, claimName: CLAIM };
    await guest.apply(
      probePod(namespace, {
        ...pod,
        name: 'writer',
        env: { NONCE: nonce },
        script: 'printf %s "$NONCE" > /data/nonce; sync',
      }),
    );

    const volume = await claimBound(guest, namespace, step);
    const handle = volume.spec?.csi?.volumeHandle ?? nameOf(volume);
    step.info(`the claim is bound to ${handle}`);
    const goneFromAws = await confirmInAws(target, step, {
      what: `the volume ${handle}`,
      whyNot: volume.spec?.csi?.driver === EBS_DRIVER ? undefined : 'it is not an EBS volume',
      exists: async (aws) =>
        (await ebsVolumes.list(aws, { Name: 'volume-id', Values: [handle] })).some(isLive),
    });

    if (dataPath) {
      await podSucceeded(guest, namespace, 'writer', step);
      await guest.delete(PODS, { name: 'writer', namespace });
      // The reader is not told the nonce, so the volume is the only place it can come from.
      await guest.apply(
        probePod(namespace, {
          ...pod,
          name: 'reader',
          script: 'head -c 200 /data/nonce > /dev/termination-log',
        }),
      );
      const read = await podSucceeded(guest, namespace, 'reader', step);
      if (read !== nonce)
        throw new Error(
          `The volume ${handle} returned other data: ${nonce} was written, and ${JSON.stringify(read)} was read.`,
        );
    } else {
      step.skip(`writing to the volume and reading it back: ${NO_DATA_PATH}`);
    }

    await guest.delete(PODS, { name: dataPath ? 'reader' : 'writer', namespace });
    await guest.delete(CLAIMS, { name: CLAIM, namespace });
    await watchUntil(
      guest,
      'the volume to go',
      { volumes: { api: VOLUMES, name: nameOf(volume) } },
      ({ volumes: [left] }) =>
        left
          ? pending(`PersistentVolume ${nameOf(left)} is ${left.status?.phase ?? 'still there'}`)
          : undefined,
      step,
    );
    await goneFromAws();
    return `${storageClass.provisioner} made a volume, ${dataPath ? 'kept the nonce between two pods, ' : ''}and removed it with its claim`;
  });
}

function defaultClassRegistered(guest: Kube, step: Step): Promise<StorageClass> {
  let lastChange = { installed: '', at: Date.now() };
  return watchUntil(
    guest,
    'a storage driver',
    {
      classes: { api: STORAGE_CLASSES },
      nodes: REAL_NODES,
      csiNodes: { api: CSI_NODES },
      daemonSets: { api: DAEMON_SETS },
    },
    ({ classes, nodes, csiNodes, daemonSets }) => {
      const installed = [...classes, ...daemonSets].map(nameOf).sort().join();
      if (installed !== lastChange.installed) lastChange = { installed, at: Date.now() };
      // Of several defaults, Kubernetes takes the newest.
      const [found] = classes
        .filter(
          ({ metadata }) => metadata.annotations?.['storageclass.kubernetes.io/is-default-class'] === 'true',
        )
        .sort((a, b) =>
          (b.metadata.creationTimestamp ?? '').localeCompare(a.metadata.creationTimestamp ?? ''),
        );
      if (!found && Date.now() - lastChange.at > TIME_FOR_A_CHART) {
        const drivers = unique(csiNodes.flatMap(({ spec }) => spec.drivers?.map(({ name }) => name) ?? []));
        throw new Error(
          `The cluster has no default StorageClass${drivers.length > 0 ? ` for ${drivers.join(' or ')}` : ', and no storage driver on any node'}. ` +
            'Give what it lacks in addons, or leave csi out of phases.',
        );
      }
      if (!found) return pending('the cluster has no default StorageClass');
      if (nodes.length === 0) return pending('the cluster has no nodes');
      // A ready DaemonSet is no proof: only the CSINode shows that kubelet has found the driver.
      const registered = new Set(
        csiNodes
          .filter(({ spec }) => spec.drivers?.some(({ name }) => name === found.provisioner))
          .map(nameOf),
      );
      const missing = nodesForWorkloads(nodes)
        .map(nameOf)
        .filter((name) => !registered.has(name));
      const passedOver = nodes.map(nameOf).filter((name) => !registered.has(name));
      if (missing.length === 0 && passedOver.length > 0)
        step.skip(`${summarise(passedOver)}: it is tainted, and has no ${found.provisioner}`);
      return missing.length === 0
        ? found
        : pending(`${found.provisioner} is not registered on ${summarise(missing)}`);
    },
    step,
    SECOND,
  );
}

function claimBound(guest: Kube, namespace: string, step: Step): Promise<Volume> {
  return watchUntil(
    guest,
    'the claim to bind',
    {
      claims: { api: CLAIMS, namespace },
      pods: { api: PODS, namespace },
      events: { api: EVENTS, namespace },
    },
    async ({ claims: [claim], pods: [pod], events }) => {
      if (!claim || !pod) throw new Error("Something deleted the probe's claim or pod.");
      const name = claim.status?.phase === 'Bound' ? claim.spec?.volumeName : undefined;
      const volume = name === undefined ? undefined : await guest.get(VOLUMES, { name });
      return volume ?? pending(warningAbout(claim, events) ?? stateOfPod(pod, events));
    },
    step,
  );
}

/** Returns what the pod said. */
async function podSucceeded(guest: Kube, namespace: string, name: string, step: Step): Promise<string> {
  const [pod] = await podsReach(guest, namespace, [name], `the ${name} to finish`, step, hasEnded);
  const said = pod ? outputOf(pod) : '';
  if (pod?.status?.phase !== 'Succeeded') throw new Error(`The probe's ${name} failed: ${said}`);
  return said;
}
