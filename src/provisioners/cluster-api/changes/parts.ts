// The objects of a cluster that an upgrade or a scaling changes, from its manifests or from its management cluster.
import { InputError } from '../../../base/errors.js';
import type { ClusterRef } from '../../../cluster/cluster.js';
import type { Kube } from '../../../kube/client.js';
import { api, betaApi, isOfKind, type Api, type KubeObject } from '../../../kube/objects.js';
import {
  CLUSTER_DEPLOYMENTS,
  CLUSTERS,
  groupOfRef,
  MACHINE_DEPLOYMENTS,
  MACHINE_POOLS,
  requireCluster,
  rootKindOf,
  type TypedRef,
} from '../kinds.js';

export interface TopologyGroup {
  name: string;
  replicas?: number;
}

export interface Root extends KubeObject {
  spec?: {
    controlPlaneRef?: TypedRef;
    topology?: { version?: string; workers?: Partial<Record<'machineDeployments' | 'machinePools', TopologyGroup[]>> };
  };
}

export interface Plane extends KubeObject {
  spec?: { version?: string };
  status?: { version?: string };
}

/** A MachineDeployment or a MachinePool. */
export interface Group extends KubeObject {
  spec?: {
    clusterName?: string;
    replicas?: number;
    providerIDList?: string[];
    template?: { spec?: { version?: string; bootstrap?: { configRef?: TypedRef } } };
  };
}

export interface Parts {
  cluster: Root;
  /** Absent from the manifests of a cluster that is made from a ClusterClass. */
  plane?: Plane;
  groups: Group[];
}

export const kindOf = <T extends KubeObject>({ apiVersion = '', kind = '' }: T): Api<T> => api(apiVersion, kind);

export const kindAt = <T extends KubeObject>(ref: TypedRef): Api<T> => betaApi(groupOfRef(ref), ref.kind);

const ofK0rdent = (): InputError =>
  new InputError("The upgrade and scale phases cannot change a k0rdent ClusterDeployment, whose chart decides its version and size.");

export function partsIn(objects: KubeObject[]): Parts {
  const cluster: Root | undefined = objects.find((object) => isOfKind(object, CLUSTERS));
  if (!cluster) throw ofK0rdent();
  const ref = cluster.spec?.controlPlaneRef;
  return {
    cluster,
    plane: objects.find(({ kind, metadata }) => kind === ref?.kind && metadata.name === ref?.name),
    groups: objects.filter((object) => isOfKind(object, MACHINE_DEPLOYMENTS) || isOfKind(object, MACHINE_POOLS)),
  };
}

export async function readParts(management: Kube, ref: ClusterRef): Promise<Parts> {
  if ((await rootKindOf(management, ref)) === CLUSTER_DEPLOYMENTS) throw ofK0rdent();
  const { namespace } = ref;
  const cluster = (await requireCluster(management, ref)) as Root;
  const planeRef = cluster.spec?.controlPlaneRef;
  const lists = await Promise.all([MACHINE_DEPLOYMENTS, MACHINE_POOLS].map((api) => management.listIfServed<Group>({ api, namespace })));
  return {
    cluster,
    plane: planeRef && (await management.get(kindAt<Plane>(planeRef), { name: planeRef.name, namespace })),
    groups: lists.flat().filter(({ spec }) => spec?.clusterName === ref.name),
  };
}
