import { present } from '../../../base/lists.js';
import { chooseGroup, type ScaleRequest, type Scaling } from '../../../cluster/changes.js';
import type { ClusterRef } from '../../../cluster/cluster.js';
import type { Kube } from '../../../kube/client.js';
import { fieldAt, nameOf } from '../../../kube/objects.js';
import { CLUSTER_LABEL, MACHINE_DEPLOYMENTS, MACHINE_POOLS, MACHINES } from '../kinds.js';
import { clusterReady } from '../readiness.js';
import { kindOf, readParts, type Group, type Parts } from './parts.js';

interface Scalable {
  name: string;
  replicas?: number;
  /** Absent from the manifests of a cluster that is made from a ClusterClass. */
  object?: Group;
  patch: (to: number) => { of: Parts['cluster'] | Group; body: object };
}

const TOPOLOGY_LISTS = [
  ['machineDeployments', 'topology.cluster.x-k8s.io/deployment-name'],
  ['machinePools', 'topology.cluster.x-k8s.io/pool-name'],
] as const;

export function scalablesOf({ cluster, groups }: Parts): Scalable[] {
  const { topology } = cluster.spec ?? {};
  if (!topology) {
    return groups.map((object) => ({
      name: nameOf(object),
      replicas: object.spec?.replicas,
      object,
      patch: (replicas) => ({ of: object, body: { spec: { replicas } } }),
    }));
  }
  // The topology controller would undo a change to the group itself.
  return TOPOLOGY_LISTS.flatMap(([key, label]) =>
    (topology.workers?.[key] ?? []).map((entry, _, all) => ({
      name: entry.name,
      replicas: entry.replicas,
      object: groups.find(({ metadata }) => metadata.labels?.[label] === entry.name),
      patch: (replicas: number) => ({
        of: cluster,
        body: { spec: { topology: { workers: { [key]: all.map((one) => (one === entry ? { ...one, replicas } : one)) } } } },
      }),
    })),
  );
}

export async function planScaling(management: Kube, ref: ClusterRef, { to, group }: ScaleRequest): Promise<Scaling> {
  const { name, object, patch } = chooseGroup(scalablesOf(await readParts(management, ref)), group);
  if (!object) throw new Error(`Cluster API has not yet made the workers ${name}.`);
  const providerIds = async (): Promise<unknown[]> => {
    if (object.kind !== MACHINE_DEPLOYMENTS.kind)
      return (await management.get<Group>(MACHINE_POOLS, object.metadata))?.spec?.providerIDList ?? [];
    const labels = `${CLUSTER_LABEL}=${ref.name},cluster.x-k8s.io/deployment-name`;
    const machines = await management.list({ api: MACHINES, namespace: ref.namespace, labels: `${labels}=${nameOf(object)}` });
    return present(machines.map((machine) => fieldAt(machine, 'spec.providerID')));
  };
  return {
    group: name,
    async members(nodes) {
      const ids = await providerIds();
      return nodes.filter(({ spec }) => ids.includes(spec?.providerID));
    },
    async run(step) {
      const { of, body } = patch(to);
      await management.patch(kindOf(of), of.metadata, body);
      await clusterReady(management, ref, step);
    },
  };
}
