import type { Api } from '../../../src/kube/objects.js';
import type { Manager } from '../../kubernetes/control-loop.js';
import type { Sandbox } from '../../sandbox.js';
import type { ConnectProvider } from '../aws-api.js';
import { templateOf } from '../kinds.js';
import { startEksBootstrapController } from './bootstrap-controller.js';
import { startManagedClusterController, startManagedPlaneController } from './control-plane-controller.js';
import { startFargateController } from './fargate-controller.js';
import * as kinds from './kinds.js';
import { startManagedPoolController } from './pool-controller.js';
import { withEks } from './provider.js';

export const EKS_KINDS: Api[] = [
  kinds.MANAGED_POOLS,
  kinds.FARGATE_PROFILES,
  ...[kinds.MANAGED_PLANES, kinds.MANAGED_CLUSTERS, kinds.EKS_CONFIGS, kinds.NODEADM_CONFIGS].flatMap(
    (kind) => [kind, templateOf(kind)],
  ),
];

/** The AWS provider's controllers for EKS, as far as the variables that it was installed with turn them on. */
export function startEksControllers(
  sandbox: Sandbox,
  manager: Manager,
  connect: ConnectProvider,
  env: NodeJS.ProcessEnv,
): void {
  if (env.CAPA_EKS === 'false') return;
  const provider = {
    ...manager,
    connect: withEks(connect),
    makesRoles: env.CAPA_EKS_IAM === 'true',
    addsPolicies: env.CAPA_EKS_ADD_ROLES === 'true',
  };
  startManagedPlaneController(provider);
  startManagedClusterController(provider);
  startEksBootstrapController(manager);
  if (env.EXP_MACHINE_POOL === 'true') startManagedPoolController(sandbox, provider);
  if (env.EXP_EKS_FARGATE === 'true') startFargateController(provider);
}
