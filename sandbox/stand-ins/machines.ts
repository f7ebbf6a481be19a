import type { Kube } from '../../src/kube/client.js';
import { manifest, ownedBy, SECRETS, type KubeObject } from '../../src/kube/objects.js';
import {
  AWS_MACHINE_TEMPLATES,
  AWS_MACHINES,
  CLUSTER_NAME,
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

/** The names that `owner` should have machines for, but has not. */
export function missingNames(owner: KubeObject, replicas: number | undefined, machines: Machine[]): string[] {
  const wanted = Array.from({ length: replicas ?? 1 }, (_, i) => `${owner.metadata.name}-${i}`);
  return wanted.filter((name) => !machines.some(({ metadata }) => metadata.name === name));
}
