import { count, present, summarise } from '../base/lists.js';
import { pending, type Waiter } from '../base/wait.js';
import type { Kube } from './client.js';
import {
  api,
  conditionOf,
  decodeSecret,
  SECRETS,
  unmet,
  type Api,
  type KubeObject,
  type WithConditions,
} from './objects.js';
import { watchUntil } from './watch.js';

export interface ClusterRef {
  name: string;
  namespace: string;
}

export interface TypedRef {
  apiGroup: string;
  kind: string;
  name: string;
}

export interface Cluster extends KubeObject, WithConditions {
  spec?: { controlPlaneRef?: TypedRef; infrastructureRef?: TypedRef };
}

export interface Replicated extends KubeObject, WithConditions {
  spec?: { replicas?: number; clusterName?: string };
  status?: WithConditions['status'] & { readyReplicas?: number };
}

export interface AwsSubnet {
  /** A name, in a VPC that the provider manages. The AWS id is `resourceID`. */
  id: string;
  resourceID?: string;
  availabilityZone?: string;
  isPublic?: boolean;
  routeTableId?: string;
  natGatewayId?: string;
}

export interface AwsCluster extends KubeObject, WithConditions {
  spec?: {
    region?: string;
    additionalTags?: Record<string, string>;
    network?: { vpc?: { id?: string }; subnets?: AwsSubnet[] };
  };
  status?: WithConditions['status'] & {
    ready?: boolean;
    networkStatus?: { securityGroups?: Record<string, { id: string } | undefined> };
  };
}

export const CLUSTERS = api<Cluster>('cluster.x-k8s.io/v1beta2', 'Cluster');
export const MACHINES = api<KubeObject & WithConditions>('cluster.x-k8s.io/v1beta2', 'Machine');
export const MACHINE_DEPLOYMENTS = api<Replicated>('cluster.x-k8s.io/v1beta2', 'MachineDeployment');
export const AWS_CLUSTERS = api<AwsCluster>('infrastructure.cluster.x-k8s.io/v1beta2', 'AWSCluster');
export const AWS_MACHINES = api<KubeObject & WithConditions>(
  'infrastructure.cluster.x-k8s.io/v1beta2',
  'AWSMachine',
);
export const AWS_MACHINE_TEMPLATES = api('infrastructure.cluster.x-k8s.io/v1beta2', 'AWSMachineTemplate');
export const K0S_CONTROL_PLANES = api<Replicated>('controlplane.cluster.x-k8s.io/v1beta2', 'K0sControlPlane');
export const HOSTED_CONTROL_PLANES = api<Replicated>(
  'controlplane.cluster.x-k8s.io/v1beta2',
  'K0smotronControlPlane',
);
export const K0S_WORKER_TEMPLATES = api('bootstrap.cluster.x-k8s.io/v1beta2', 'K0sWorkerConfigTemplate');

export const CLUSTER_LABEL = 'cluster.x-k8s.io/cluster-name';

export const isHosted = (cluster: Cluster): boolean =>
  cluster.spec?.controlPlaneRef?.kind === HOSTED_CONTROL_PLANES.kind;

export async function requireCluster(management: Kube, ref: ClusterRef): Promise<Cluster> {
  const cluster = await management.get(CLUSTERS, ref);
  if (cluster) return cluster;
  throw new Error(
    `The management cluster has no Cluster ${ref.namespace}/${ref.name}. ` +
      'If it was made by an earlier job or attempt, re-run all jobs.',
  );
}

export async function awsClusterOf(
  management: Kube,
  { metadata, spec }: Cluster,
): Promise<AwsCluster | undefined> {
  const ref = spec?.infrastructureRef;
  if (ref?.kind !== AWS_CLUSTERS.kind) return undefined;
  return management.get(AWS_CLUSTERS, { name: ref.name, namespace: metadata.namespace });
}

export async function readKubeconfigOf(
  management: Kube,
  { name, namespace }: ClusterRef,
): Promise<string | undefined> {
  return decodeSecret(await management.get(SECRETS, { name: `${name}-kubeconfig`, namespace }), 'value');
}

/** Waits for the Cluster, its control plane, and as many Machines as were asked for. Returns how many those are. */
export async function clusterReady(management: Kube, ref: ClusterRef, waiter: Waiter): Promise<number> {
  const cluster = await requireCluster(management, ref);
  const planeRef = cluster.spec?.controlPlaneRef;
  const planeVersion = planeRef && (await management.preferredVersion(planeRef.apiGroup));
  if (!planeRef || !planeVersion)
    throw new Error(`Cluster ${ref.name} names no control plane that is installed.`);
  const planeApi: Api<Replicated> = api(planeVersion, planeRef.kind);

  const { name, namespace } = ref;
  const queries = {
    clusters: { api: CLUSTERS, namespace, name },
    planes: { api: planeApi, namespace, name: planeRef.name },
    // By their spec, since a controller adds the cluster's label only some time after they are made.
    deployments: { api: MACHINE_DEPLOYMENTS, namespace },
    machines: { api: MACHINES, namespace, labels: `${CLUSTER_LABEL}=${name}` },
  };
  return watchUntil(
    management,
    `cluster ${name}`,
    queries,
    ({ clusters: [current], planes: [plane], deployments, machines }) => {
      if (!current || current.metadata.deletionTimestamp)
        throw new Error(`Cluster ${name} is being deleted.`);
      if (!plane) return pending(`${planeRef.kind} ${planeRef.name} does not exist`);

      const replicas = plane.spec?.replicas ?? 1;
      const workers = deployments
        .filter(({ spec }) => spec?.clusterName === name)
        .map(({ spec }) => spec?.replicas ?? 1);
      const wanted = workers.reduce((sum, n) => sum + n, isHosted(current) ? 0 : replicas);
      const obstacle =
        infrastructureObstacle(current) ??
        controlPlaneObstacle(plane, planeRef.kind, replicas) ??
        machinesObstacle(machines, wanted) ??
        prefixed('the Cluster is', unmet(current, 'Available'));
      return obstacle === undefined ? wanted : pending(obstacle);
    },
    waiter,
  );
}

const prefixed = (subject: string, state: string | undefined): string | undefined =>
  state && `${subject} ${state}`;

function infrastructureObstacle(cluster: Cluster): string | undefined {
  const isFalse = conditionOf(cluster, 'InfrastructureReady')?.status === 'False';
  return isFalse ? prefixed('the Cluster is', unmet(cluster, 'InfrastructureReady')) : undefined;
}

function controlPlaneObstacle(plane: Replicated, kind: string, replicas: number): string | undefined {
  const ready = plane.status?.readyReplicas ?? 0;
  const short =
    ready < replicas ? `${ready} of ${count(replicas, 'control plane replica')} ready` : undefined;
  return prefixed(`the ${kind} is`, unmet(plane, 'Available')) ?? short;
}

function machinesObstacle(machines: (KubeObject & WithConditions)[], wanted: number): string | undefined {
  if (wanted === 0) return 'it asks for no Machines';
  const unready = present(
    machines.map((machine) =>
      prefixed(`${machine.metadata.name} is`, unmet(machine, 'Ready') ?? unmet(machine, 'Available')),
    ),
  );
  const ready = machines.length - unready.length;
  if (ready === wanted && unready.length === 0) return undefined;
  return present([`${ready} of ${count(wanted, 'Machine')} ready`, summarise(unready, 2, '; ')]).join(': ');
}
