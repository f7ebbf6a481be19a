import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { MINUTE } from '../../base/duration.js';
import { pending, withDeadline } from '../../base/wait.js';
import { loadKubeconfig } from '../../kube/kubeconfig.js';
import { DEPLOYMENTS, isTrue, manifest, NAMESPACES, pathOf, SECRETS, type Api } from '../../kube/objects.js';
import { watchUntil } from '../../kube/watch.js';
import type { Seat } from '../kubernetes/control-loop.js';
import type { World } from '../world.js';
import type { Credentials } from './aws-api.js';
import { startAwsClusterController } from './aws-cluster-controller.js';
import { startAwsMachineController } from './aws-machine-controller.js';
import { startClusterController } from './cluster-controller.js';
import { installCrds } from './crds.js';
import { startHostedController } from './hosted-controller.js';
import { startBootstrapController, startK0sControlPlaneController } from './k0s-controllers.js';
import * as kinds from './kinds.js';
import { startDeploymentController, startMachineController } from './machine-controllers.js';
import type { Invocation, Printed } from './tool.js';
import { placeholder } from './workloads.js';

interface Provider {
  /** As in the label `cluster.x-k8s.io/provider`. */
  label: string;
  namespace: string;
  deployment: string;
  kinds: Api[];
  controllers: ((world: World, seat: Seat, credentials: Credentials) => void)[];
}

const PROVIDER_LABEL = 'cluster.x-k8s.io/provider';
const TYPES = ['core', 'bootstrap', 'control-plane', 'infrastructure'] as const;

export const PROVIDERS: Provider[] = [
  {
    label: 'cluster-api',
    namespace: 'capi-system',
    deployment: 'capi-controller-manager',
    kinds: [kinds.CLUSTERS, kinds.MACHINES, kinds.MACHINE_DEPLOYMENTS],
    controllers: [startClusterController, startDeploymentController, startMachineController],
  },
  {
    label: 'infrastructure-aws',
    namespace: 'capa-system',
    deployment: 'capa-controller-manager',
    kinds: [kinds.AWS_CLUSTERS, kinds.AWS_MACHINES, kinds.AWS_MACHINE_TEMPLATES],
    controllers: [startAwsClusterController, startAwsMachineController],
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
    kinds: [kinds.K0S_CONTROL_PLANES, kinds.HOSTED_CONTROL_PLANES],
    controllers: [startK0sControlPlaneController, startHostedController],
  },
];

/** `clusterctl init`: installs each provider's CRDs and Deployment, and starts its stand-in controllers. */
export async function clusterctl(world: World, { args, env, cwd }: Invocation): Promise<Printed> {
  const text = { type: 'string' } as const;
  const options = {
    kubeconfig: text,
    core: text,
    bootstrap: text,
    'control-plane': text,
    infrastructure: text,
    'wait-providers': { type: 'boolean' },
  } as const;
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options });
  if (positionals.join(' ') !== 'init')
    throw new Error(`the sandbox's clusterctl has no command "${positionals.join(' ')}"`);

  const server = loadKubeconfig(
    resolve(cwd, values.kubeconfig ?? env.KUBECONFIG ?? ''),
    () => undefined,
  ).getCurrentCluster()?.server;
  const seat = [...world.clusters.values()].find(({ plane }) => plane.kube.server === server)?.seat;
  if (!seat) throw new Error('failed to connect to the management cluster');
  const { kube, signal } = seat;

  const asked = { core: 'cluster-api', ...values };
  const wanted = TYPES.flatMap((type) => (asked[type] === undefined ? [] : providerFor(type, asked[type])));
  const credentials = credentialsIn(
    env,
    wanted.some(({ label }) => label === 'infrastructure-aws'),
  );
  const installed = (await kube.list({ api: DEPLOYMENTS, labels: PROVIDER_LABEL })).map(
    ({ metadata }) => metadata.labels?.[PROVIDER_LABEL],
  );
  const fresh = wanted.filter(({ label }) => !installed.includes(label));

  await installCrds(
    kube,
    fresh.flatMap((provider) => provider.kinds),
    world.crds,
    signal,
  );
  for (const { label, namespace, deployment, controllers } of fresh) {
    await kube.apply(manifest(NAMESPACES, { name: namespace }));
    if (label === 'infrastructure-aws') {
      const data = { credentials: env.AWS_B64ENCODED_CREDENTIALS };
      await kube.apply(
        manifest(SECRETS, { name: 'capa-manager-bootstrap-credentials', namespace }, { data }),
      );
    }
    const tolerations = [{ key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' }];
    await kube.apply(
      placeholder(
        DEPLOYMENTS,
        { name: deployment, namespace, labels: { [PROVIDER_LABEL]: label } },
        { tolerations },
      ),
    );
    for (const start of controllers) start(world, seat, credentials);
  }
  if (values['wait-providers'])
    await withDeadline(signal, 5 * MINUTE, (waiting) => providersAvailable({ ...seat, signal: waiting }));
  const lines = fresh.map(
    ({ label, namespace }) => `Installing provider="${label}" targetNamespace="${namespace}"\n`,
  );
  return { stderr: lines.join(''), stdout: 'Your management cluster has been initialized successfully!\n' };
}

function providerFor(type: (typeof TYPES)[number], text: string): Provider {
  const [name = '', version] = text.split(':');
  const provider = PROVIDERS.find(({ label }) => label === (type === 'core' ? name : `${type}-${name}`));
  if (!provider) throw new Error(`failed to get configuration for the ${type} provider with name ${name}`);
  if (version !== undefined && !/^v\d+\.\d+\.\d+/.test(version))
    throw new Error(`release not found for version ${version}`);
  return provider;
}

function credentialsIn(
  { AWS_B64ENCODED_CREDENTIALS: encoded }: NodeJS.ProcessEnv,
  isNeeded: boolean,
): Credentials {
  if (isNeeded && encoded === undefined)
    throw new Error('value for variables [AWS_B64ENCODED_CREDENTIALS] is not set');
  const profile = /^\[default\]$([^[]*)/m.exec(Buffer.from(encoded ?? '', 'base64').toString())?.[1] ?? '';
  const field = (name: string): string => new RegExp(`^${name} *= *(\\S+)`, 'm').exec(profile)?.[1] ?? '';
  return { accessKeyId: field('aws_access_key_id'), secretAccessKey: field('aws_secret_access_key') };
}

function providersAvailable(seat: Seat): Promise<unknown> {
  return watchUntil(
    seat.kube,
    'providers to be available',
    { deployments: { api: DEPLOYMENTS, labels: PROVIDER_LABEL } },
    ({ deployments }) => {
      const late = deployments.find((deployment) => !isTrue(deployment, 'Available'));
      return late ? pending(`deployment "${pathOf(late)}" is not ready`) : true;
    },
    seat,
  );
}
