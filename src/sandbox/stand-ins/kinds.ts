import { api, type KubeObject, type WithConditions } from '../../kube/objects.js';

// The fields that the stand-ins read, declared from upstream's schemas and not from the product's own types.

interface Ref {
  kind: string;
  name: string;
}

type Status<Fields> = WithConditions['status'] & Fields;

export interface Endpoint {
  host?: string;
  port?: number;
}

export interface Cluster extends KubeObject {
  spec: { controlPlaneRef?: Ref; infrastructureRef?: Ref; controlPlaneEndpoint?: Endpoint; paused?: boolean };
  status?: Status<{
    initialization?: { infrastructureProvisioned?: boolean; controlPlaneInitialized?: boolean };
  }>;
}

export interface MachineSpec {
  clusterName: string;
  version?: string;
  bootstrap: { configRef?: Ref; dataSecretName?: string };
  infrastructureRef: Ref;
  providerID?: string;
}

export interface Machine extends KubeObject {
  spec: MachineSpec;
  status?: Status<{ nodeRef?: { name: string } }>;
}

export interface MachineDeployment extends KubeObject, WithConditions {
  spec: { clusterName: string; replicas?: number; template: { spec: MachineSpec } };
}

export interface Template<Spec> extends KubeObject {
  spec: { template: { spec: Spec } };
}

export interface Subnet {
  id: string;
  resourceID?: string;
  availabilityZone?: string;
  isPublic?: boolean;
  routeTableId?: string;
  natGatewayId?: string;
}

export interface AwsCluster extends KubeObject {
  spec: {
    region: string;
    sshKeyName?: string;
    additionalTags?: Record<string, string>;
    controlPlaneEndpoint?: Endpoint;
    controlPlaneLoadBalancer?: { healthCheckProtocol?: string };
    network?: { vpc?: { id?: string; availabilityZoneUsageLimit?: number }; subnets?: Subnet[] };
  };
  status?: Status<{
    ready?: boolean;
    networkStatus?: { securityGroups?: Partial<Record<string, { id: string }>> };
  }>;
}

export interface AwsMachineSpec {
  instanceType: string;
  ami?: { id?: string };
  imageLookupOrg?: string;
  imageLookupFormat?: string;
  iamInstanceProfile?: string;
  sshKeyName?: string;
  publicIP?: boolean;
  subnet?: { id?: string };
  additionalSecurityGroups?: { id?: string }[];
  additionalTags?: Record<string, string>;
  cloudInit?: { insecureSkipSecretsManager?: boolean };
  instanceMetadataOptions?: { httpPutResponseHopLimit?: number };
  providerID?: string;
  instanceID?: string;
}

export interface AwsMachine extends KubeObject {
  spec: AwsMachineSpec;
  status?: Status<{ ready?: boolean }>;
}

export interface K0sConfig {
  spec?: { extensions?: { helm?: { charts?: { chartname: string; values?: string }[] } } };
}

type PlaneStatus = Status<{ version?: string; initialization?: { controlPlaneInitialized?: boolean } }>;

export interface K0sControlPlane extends KubeObject {
  spec: {
    replicas?: number;
    version: string;
    machineTemplate: { infrastructureRef: Ref };
    k0sConfigSpec: { args?: string[]; k0s?: K0sConfig };
  };
  status?: PlaneStatus;
}

export interface HostedControlPlane extends KubeObject {
  spec: {
    replicas?: number;
    version?: string;
    service?: { type?: string; apiPort?: number; konnectivityPort?: number };
    k0sConfig?: K0sConfig;
    patches?: { target: { kind: string; component: string }; patch: { type: string; content: string } }[];
  };
  status?: PlaneStatus;
}

export interface WorkerConfig extends KubeObject {
  spec: { version?: string; args?: string[] };
}

/** Stands for the cloud-init that k0smotron writes. */
export interface UserData {
  cluster: string;
  nodeName: string;
  args: string[];
  /** Present on a controller. */
  controller?: { config?: K0sConfig };
}

const [CORE, INFRASTRUCTURE, CONTROL_PLANE, BOOTSTRAP] = [
  '',
  'infrastructure.',
  'controlplane.',
  'bootstrap.',
].map((prefix) => `${prefix}cluster.x-k8s.io/v1beta2`) as [string, string, string, string];

export const CLUSTERS = api<Cluster>(CORE, 'Cluster');
export const MACHINES = api<Machine>(CORE, 'Machine');
export const MACHINE_DEPLOYMENTS = api<MachineDeployment>(CORE, 'MachineDeployment');
export const AWS_CLUSTERS = api<AwsCluster>(INFRASTRUCTURE, 'AWSCluster');
export const AWS_MACHINES = api<AwsMachine>(INFRASTRUCTURE, 'AWSMachine');
export const AWS_MACHINE_TEMPLATES = api<Template<AwsMachineSpec>>(INFRASTRUCTURE, 'AWSMachineTemplate');
export const K0S_CONTROL_PLANES = api<K0sControlPlane>(CONTROL_PLANE, 'K0sControlPlane');
export const HOSTED_CONTROL_PLANES = api<HostedControlPlane>(CONTROL_PLANE, 'K0smotronControlPlane');
export const WORKER_CONFIGS = api<WorkerConfig>(BOOTSTRAP, 'K0sWorkerConfig');
export const WORKER_CONFIG_TEMPLATES = api<Template<WorkerConfig['spec']>>(
  BOOTSTRAP,
  'K0sWorkerConfigTemplate',
);

export const CLUSTER_NAME = 'cluster.x-k8s.io/cluster-name';
export const CONTROL_PLANE_LABEL = 'cluster.x-k8s.io/control-plane';
export const MANAGED_BY = 'cluster.x-k8s.io/managed-by';

/** The object of that name in the namespace of `beside`. */
export const named = <T extends KubeObject>(
  objects: T[],
  beside: KubeObject,
  name: string | undefined,
): T | undefined =>
  objects.find(({ metadata }) => metadata.name === name && metadata.namespace === beside.metadata.namespace);

export const ownedOf = <T extends KubeObject>(objects: T[], owner: KubeObject): T[] =>
  objects.filter(({ metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid));

/** Providers act on an object only once Cluster API has named its owner. */
export const ownerAmong = <T extends KubeObject>(owners: T[], { metadata }: KubeObject): T | undefined =>
  owners.find((owner) => metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid));
