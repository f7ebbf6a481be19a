import { MINUTE } from '../../src/base/duration.js';
import { pending, withDeadline } from '../../src/base/wait.js';
import {
  decodeSecret,
  DEPLOYMENTS,
  isTrue,
  manifest,
  NAMESPACES,
  pathOf,
  SECRETS,
  type Api,
} from '../../src/kube/objects.js';
import { watchUntil } from '../../src/kube/watch.js';
import type { Manager } from '../kubernetes/control-loop.js';
import type { LocalCluster, Sandbox } from '../sandbox.js';
import { HELM_CHART_PROXIES, startHelmAddOnController } from './add-ons.js';
import { awsApi, type ConnectProvider, type Credentials } from './aws-api.js';
import { startAwsClusterController } from './aws-cluster-controller.js';
import { EKS_KINDS, startEksControllers } from './aws-eks/index.js';
import { startAwsMachineController } from './aws-machine-controller.js';
import { startAwsPoolController } from './aws-pool-controller.js';
import { refuseClusterClasses } from './cluster-class-webhook.js';
import { startClusterController } from './cluster-controller.js';
import { serveConversion } from './conversion.js';
import { installCrds } from './crds.js';
import { startDeploymentController } from './deployment-controller.js';
import { startHostedController } from './hosted-controller.js';
import { startBootstrapController, startK0sControlPlaneController } from './k0s-controllers.js';
import * as kinds from './kinds.js';
import {
  startKubeadmBootstrapController,
  startKubeadmControlPlaneController,
} from './kubeadm-controllers.js';
import { startMachineController } from './machine-controller.js';
import { startPoolController } from './pool-controller.js';
import { startResourceSetController } from './resource-set-controller.js';
import { placeholder } from './workloads.js';

export interface Provider {
  /** As in the label `cluster.x-k8s.io/provider`. */
  label: string;
  namespace: string;
  deployment: string;
  kinds: Api[];
  controllers: ((sandbox: Sandbox, manager: Manager, connect: ConnectProvider) => void)[];
  /** Absent: the latest. */
  version?: string;
}

export const PROVIDER_LABEL = 'cluster.x-k8s.io/provider';

export const PROVIDERS: Provider[] = [
  {
    label: 'cluster-api',
    namespace: 'capi-system',
    deployment: 'capi-controller-manager',
    kinds: [
      kinds.CLUSTERS,
      kinds.MACHINES,
      kinds.MACHINE_SETS,
      kinds.MACHINE_DEPLOYMENTS,
      kinds.MACHINE_POOLS,
      kinds.HEALTH_CHECKS,
      kinds.RESOURCE_SETS,
      kinds.CLUSTER_CLASSES,
    ],
    controllers: [
      startClusterController,
      startDeploymentController,
      startMachineController,
      startPoolController,
      startResourceSetController,
    ],
  },
  {
    label: 'infrastructure-aws',
    namespace: 'capa-system',
    deployment: 'capa-controller-manager',
    kinds: [
      kinds.AWS_CLUSTERS,
      kinds.AWS_MACHINES,
      kinds.AWS_MACHINE_TEMPLATES,
      kinds.AWS_MACHINE_POOLS,
      kinds.STATIC_IDENTITIES,
      kinds.ROLE_IDENTITIES,
      kinds.CONTROLLER_IDENTITIES,
      kinds.templateOf(kinds.AWS_CLUSTERS),
      ...EKS_KINDS,
    ],
    controllers: [startAwsClusterController, startAwsMachineController],
  },
  {
    label: 'bootstrap-kubeadm',
    namespace: 'capi-kubeadm-bootstrap-system',
    deployment: 'capi-kubeadm-bootstrap-controller-manager',
    kinds: [kinds.KUBEADM_CONFIGS, kinds.KUBEADM_CONFIG_TEMPLATES],
    controllers: [startKubeadmBootstrapController],
  },
  {
    label: 'control-plane-kubeadm',
    namespace: 'capi-kubeadm-control-plane-system',
    deployment: 'capi-kubeadm-control-plane-controller-manager',
    kinds: [kinds.KUBEADM_CONTROL_PLANES, kinds.templateOf(kinds.KUBEADM_CONTROL_PLANES)],
    controllers: [startKubeadmControlPlaneController],
  },
  {
    label: 'bootstrap-k0sproject-k0smotron',
    namespace: 'k0smotron',
    deployment: 'k0smotron-controller-manager-bootstrap',
    kinds: [kinds.WORKER_CONFIGS, kinds.WORKER_CONFIG_TEMPLATES],
    controllers: [startBootstrapController],
  },
  {
    label: 'control-plane-k0sproject-k0smotron',
    namespace: 'k0smotron',
    deployment: 'k0smotron-controller-manager-control-plane',
    kinds: [kinds.K0S_CONTROL_PLANES, kinds.HOSTED_CONTROL_PLANES].flatMap((kind) => [
      kind,
      kinds.templateOf(kind),
    ]),
    controllers: [startK0sControlPlaneController, startHostedController],
  },
  {
    label: 'addon-helm',
    namespace: 'caaph-system',
    deployment: 'caaph-controller-manager',
    kinds: [HELM_CHART_PROXIES],
    controllers: [startHelmAddOnController],
  },
];

export async function installedProviders({ kube }: Manager): Promise<(string | undefined)[]> {
  return (await kube.list({ api: DEPLOYMENTS, labels: PROVIDER_LABEL })).map(
    ({ metadata }) => metadata.labels?.[PROVIDER_LABEL],
  );
}

/** Cluster API and its kubeadm providers have v1beta2 from v1.11 on. */
const kindsOf = ({ label, kinds: all, version = '' }: Provider): Api[] =>
  /^cluster-api$|kubeadm/.test(label) && /^v1\.(\d|10)\./.test(version)
    ? all.map(({ apiVersion, olderVersion = apiVersion, kind }) => ({ kind, apiVersion: olderVersion }))
    : all;

/** Installs each provider's CRDs and Deployment, and starts its stand-in controllers. `env` is what its manifests are filled from. */
export async function installProviders(
  sandbox: Sandbox,
  { manager, plane }: LocalCluster,
  providers: Provider[],
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const { kube, signal } = manager;
  if (providers.some(({ label }) => label === 'cluster-api')) await refuseClusterClasses(plane);
  await installCrds(kube, providers.flatMap(kindsOf), sandbox.crds, signal, await serveConversion(plane));
  for (const { label, namespace, deployment, controllers } of providers) {
    const isAws = label === 'infrastructure-aws';
    await kube.apply(manifest(NAMESPACES, { name: namespace }));
    if (isAws) {
      const data = { credentials: env.AWS_B64ENCODED_CREDENTIALS };
      await kube.apply(
        manifest(SECRETS, { name: 'capa-manager-bootstrap-credentials', namespace }, { data }),
      );
    }
    const tolerations = [{ key: kinds.CONTROL_PLANE_ROLE, effect: 'NoSchedule' }];
    await kube.apply(
      placeholder(
        DEPLOYMENTS,
        { name: deployment, namespace, labels: { [PROVIDER_LABEL]: label } },
        { tolerations },
      ),
    );

    const connect: ConnectProvider = async ({ spec }) =>
      awsApi(
        sandbox,
        spec.region,
        spec.identityRef?.kind === kinds.STATIC_IDENTITIES.kind
          ? await keysOf(manager, spec.identityRef, namespace)
          : keysIn(env),
      );
    const pools = isAws && env.EXP_MACHINE_POOL === 'true' ? [startAwsPoolController] : [];
    for (const start of [...controllers, ...pools]) start(sandbox, manager, connect);
    if (isAws) startEksControllers(sandbox, manager, connect, env);
  }
}

function keysIn({ AWS_B64ENCODED_CREDENTIALS: encoded = '' }: NodeJS.ProcessEnv): Credentials {
  const profile = /^\[default\]$([^[]*)/m.exec(Buffer.from(encoded, 'base64').toString())?.[1] ?? '';
  const field = (name: string): string => new RegExp(`^${name} *= *(\\S+)`, 'm').exec(profile)?.[1] ?? '';
  return {
    accessKeyId: field('aws_access_key_id'),
    secretAccessKey: field('aws_secret_access_key'),
    sessionToken: field('aws_session_token') || undefined,
  };
}

/** A static identity's Secret is in the provider's own namespace. */
async function keysOf({ kube }: Manager, ref: kinds.Ref, namespace: string): Promise<Credentials> {
  const identity = await kube.get(kinds.STATIC_IDENTITIES, ref);
  const secret = identity && (await kube.get(SECRETS, { name: identity.spec.secretRef, namespace }));
  const [accessKeyId, secretAccessKey] = [
    decodeSecret(secret, 'AccessKeyID'),
    decodeSecret(secret, 'SecretAccessKey'),
  ];
  if (!accessKeyId || !secretAccessKey)
    throw new Error(`failed to get the credentials of identity ${ref.name}`);
  return { accessKeyId, secretAccessKey, sessionToken: decodeSecret(secret, 'SessionToken') };
}

export function providersAvailable(manager: Manager): Promise<unknown> {
  return withDeadline(manager.signal, 5 * MINUTE, (signal) =>
    watchUntil(
      manager.kube,
      'providers to be available',
      { deployments: { api: DEPLOYMENTS, labels: PROVIDER_LABEL } },
      ({ deployments }) => {
        const late = deployments.find((deployment) => !isTrue(deployment, 'Available'));
        return late ? pending(`deployment "${pathOf(late)}" is not ready`) : true;
      },
      { signal },
    ),
  );
}
