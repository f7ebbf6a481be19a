import type { Kube } from '../../src/kube/client.js';
import { manifest, ownedBy, SECRETS, type KubeObject } from '../../src/kube/objects.js';
import {
  AWS_MACHINE_TEMPLATES,
  AWS_MACHINES,
  CLUSTER_NAME,
  hasHealthyNode,
  MACHINES,
  refFrom,
  type Machine,
  type MachineSpec,
} from './kinds.js';

export interface MachineRequest {
  name: string;
  owner: KubeObject;
  labels: Record<string, string>;
  /** Its `infrastructureRef` names the template. */
  spec: MachineSpec;
}

/** Makes a Machine and its AWSMachine, as a MachineSet or a control plane does. */
export async function makeMachine(
  kube: Kube,
  { name, owner, labels: own, spec }: MachineRequest,
): Promise<Machine> {
  const { namespace } = owner.metadata;
  const template = await kube.get(AWS_MACHINE_TEMPLATES, { name: spec.infrastructureRef.name, namespace });
  if (!template) throw new Error(`AWSMachineTemplate "${spec.infrastructureRef.name}" not found`);
  const labels = { ...own, [CLUSTER_NAME]: spec.clusterName };
  const machines = await kube.discover(MACHINES);
  const infrastructureRef = refFrom(machines, AWS_MACHINES, name);
  const machine = await kube.apply<Machine>(
    manifest(
      machines,
      { name, namespace, labels, ...ownedBy(owner) },
      { spec: { ...spec, infrastructureRef } },
    ),
  );
  await kube.apply(
    manifest(
      AWS_MACHINES,
      { name, namespace, labels, ...ownedBy(machine) },
      { spec: template.spec.template.spec },
    ),
  );
  return machine;
}

/** A Secret in Cluster API's format: a kubeconfig, or a machine's bootstrap data. */
export async function writeSecret(kube: Kube, name: string, value: string, owner: KubeObject): Promise<void> {
  const labels = { [CLUSTER_NAME]: owner.metadata.labels?.[CLUSTER_NAME] ?? '' };
  const metadata = { name, namespace: owner.metadata.namespace, labels, ...ownedBy(owner) };
  const data = { value: Buffer.from(value).toString('base64') };
  await kube.apply(manifest(SECRETS, metadata, { type: 'cluster.x-k8s.io/secret', data }));
}

/** The next step towards a size and a version. One machine is added before an old one goes. */
export function nextStep(
  owner: KubeObject,
  { replicas = 1, version }: { replicas?: number; version?: string },
  machines: Machine[],
): { missing: string[]; surplus: Machine[] } {
  const numberOf = ({ metadata }: Machine): number => Number(metadata.name.replace(/.*-/, ''));
  const named = (length: number): string[] =>
    Array.from(
      { length },
      (_, i) => `${owner.metadata.name}-${Math.max(-1, ...machines.map(numberOf)) + 1 + i}`,
    );
  const inOrder = machines.toSorted((a, b) => numberOf(a) - numberOf(b));
  const old = inOrder.filter(({ spec }) => version !== undefined && spec.version !== version);
  if (machines.some(({ metadata }) => metadata.deletionTimestamp)) return { missing: [], surplus: [] };
  if (old.length === 0)
    return { missing: named(replicas - machines.length), surplus: inOrder.slice(replicas) };
  if (machines.length <= replicas) return { missing: named(1), surplus: [] };
  const areNewReady = machines.every((machine) => old.includes(machine) || hasHealthyNode(machine));
  return { missing: [], surplus: areNewReady ? old.slice(0, 1) : [] };
}
