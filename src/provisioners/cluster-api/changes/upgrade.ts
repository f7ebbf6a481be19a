import { InputError } from '../../../base/errors.js';
import { present, summarise } from '../../../base/lists.js';
import { pending } from '../../../base/wait.js';
import { isAtVersion, minorOf, type Upgrade } from '../../../cluster/changes.js';
import type { ClusterRef } from '../../../cluster/cluster.js';
import { parseKubernetesVersion } from '../../../cluster/version.js';
import type { Kube } from '../../../kube/client.js';
import { fieldAt, nameOf, type KubeObject } from '../../../kube/objects.js';
import { watchUntil } from '../../../kube/watch.js';
import type { Step } from '../../../report/events.js';
import { CLUSTER_LABEL, CLUSTERS, MACHINES, type Machine } from '../kinds.js';
import { clusterReady } from '../readiness.js';
import { kindAt, kindOf, readParts, type Group, type Parts, type Plane } from './parts.js';

const EKS = 'AWSManagedControlPlane';
const KINDS = ['KubeadmControlPlane', 'K0sControlPlane', 'K0smotronControlPlane', EKS];

/** The new version as each object spells it. */
interface Spellings {
  /** What the nodes will report. */
  nodes: string;
  plane: string;
  workers: string;
  k0s?: string;
}

export function spellingsOf({ cluster, plane }: Parts, to: string): Spellings {
  const { controlPlaneRef, topology } = cluster.spec ?? {};
  const kind = controlPlaneRef?.kind ?? 'control plane of this ClusterClass';
  // EKS chooses the patch version, but Cluster API wants three numbers.
  if (kind === EKS) return { nodes: minorOf(to), plane: `v${minorOf(to)}.0`, workers: `v${minorOf(to)}.0` };
  if (controlPlaneRef && !KINDS.includes(kind))
    throw new InputError(`The upgrade phase cannot upgrade a ${kind}. It knows ${KINDS.join(', ')}.`);
  const version = parseKubernetesVersion(to);
  if (!version) throw new InputError(`upgrade-to is ${to}, but a ${kind} needs a whole version, such as v${minorOf(to)}.1.`);

  const { plain, k0s } = version;
  if (!kind.startsWith('K0s')) return { nodes: plain, plane: plain, workers: plain };
  // A hosted control plane's version is an image tag, which cannot hold a plus sign.
  const isTag = kind === 'K0smotronControlPlane' || (topology ?? plane?.spec)?.version?.includes('-k0s.');
  return { nodes: plain, plane: isTag ? k0s.replace('+', '-') : k0s, workers: plain, k0s };
}

/** What a cluster that is yet to be made will run. */
export const versionsIn = ({ cluster, plane, groups }: Parts): string[] =>
  present([cluster.spec?.topology?.version, plane?.spec?.version, ...groups.map(({ spec }) => spec?.template?.spec?.version)]);

export async function planUpgrade(management: Kube, ref: ClusterRef, to: string): Promise<Upgrade> {
  const parts = await readParts(management, ref);
  const { cluster, plane, groups } = parts;
  if (!plane) throw new Error(`Cluster ${ref.name} has no control plane yet.`);
  const spelt = spellingsOf(parts, to);
  const hasTopology = cluster.spec?.topology !== undefined;
  const pins = hasTopology ? [] : await Promise.all(groups.map((group) => k0sPinOf(management, ref, group)));

  const run = async (step: Step): Promise<void> => {
    const change = async (object: KubeObject, spec: object): Promise<void> => {
      await management.patch(kindOf(object), object.metadata, { spec });
      step.info(`${object.kind ?? ''} ${nameOf(object)} now asks for ${spelt.nodes}`);
    };
    await (hasTopology ? change(cluster, { topology: { version: spelt.plane } }) : change(plane, { version: spelt.plane }));
    // A kubelet must not be newer than its API server.
    await rolledOut(management, ref, plane, spelt.nodes, 'the control plane', step);
    for (const pin of present(pins)) {
      const spec = { version: spelt.k0s };
      await change(pin, pin.kind?.endsWith('Template') ? { template: { spec } } : spec);
    }
    for (const group of hasTopology ? [] : groups) await change(group, { template: { spec: { version: spelt.workers } } });
    await rolledOut(management, ref, plane, spelt.nodes, 'the workers', step);
    await clusterReady(management, ref, step);
  };
  return { version: spelt.nodes, run };
}

/** A version in k0s's bootstrap configuration outranks the Machine's, so it has to change too. */
async function k0sPinOf(management: Kube, { name, namespace }: ClusterRef, { spec }: Group): Promise<KubeObject | undefined> {
  const ref = spec?.template?.spec?.bootstrap?.configRef;
  if (!ref?.kind.startsWith('K0sWorkerConfig')) return undefined;
  const config = await management.get(kindAt(ref), { name: ref.name, namespace });
  if (!(fieldAt(config, 'spec.template.spec.version') ?? fieldAt(config, 'spec.version'))) return undefined;
  const other = config?.metadata.ownerReferences?.find((owner) => owner.kind === CLUSTERS.kind && owner.name !== name);
  if (other) throw new InputError(`The upgrade would change ${ref.kind} ${ref.name}, which Cluster ${other.name} uses too.`);
  return config;
}

function rolledOut(
  management: Kube,
  { name, namespace }: ClusterRef,
  plane: Plane,
  version: string,
  part: 'the control plane' | 'the workers',
  step: Step,
): Promise<void> {
  const role = `${part === 'the workers' ? '!' : ''}cluster.x-k8s.io/control-plane`;
  const queries = {
    planes: { api: kindOf(plane), namespace, name: nameOf(plane) },
    machines: { api: MACHINES, namespace, labels: `${CLUSTER_LABEL}=${name},${role},!cluster.x-k8s.io/pool-name` },
  };
  return watchUntil(
    management,
    `${part} to have ${version}`,
    queries,
    ({ planes: [now], machines }) => {
      if (!now || now.metadata.deletionTimestamp) throw new Error(`Cluster ${name} is being deleted.`);
      const old = machines
        .filter((machine) => !isAtVersion(fieldAt(machine, 'spec.version') as string | undefined, version))
        .map((machine) => `the old Machine ${nameOf(machine)} ${drainOf(machine) ?? 'is still there'}`);
      if (old.length > 0) return pending(summarise(old.sort(), 3, '; '));
      const reported = now.status?.version;
      return isAtVersion(reported, version) ? undefined : pending(`the ${plane.kind ?? ''} reports ${reported ?? 'no version'}`);
    },
    step,
  );
}

function drainOf({ metadata, status }: Machine): string | undefined {
  if (!metadata.deletionTimestamp) return undefined;
  const detail = status?.conditions?.find(({ type, message }) => /^(Deleting|DrainingSucceeded)$/.test(type) && message)?.message;
  return detail ? `is being deleted (${detail.replace(/\s+/g, ' ')})` : 'is being deleted';
}
