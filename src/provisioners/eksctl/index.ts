import type { Provisioner } from '../../cluster/provisioner.js';

/** EKS clusters, made by the eksctl program. Its parts load when they are called. */
export const eksctl: Provisioner = {
  name: 'eksctl',
  takes: [
    'provisioner-args',
    'kubernetes-version',
    'workers',
    'instance-type',
    'template',
    'addons',
    'variables',
    'secret-variables',
    'quota-wait',
  ],
  isImplied: async ({ template }) =>
    template !== undefined && (await import('./read.js')).hasClusterConfig(template),
  stages: async (...given) => (await import('./provision.js')).stagesOf(...given),
  checkChanges: async (...given) => (await import('./provision.js')).refuseChanges(...given),
  plan: async (...given) => (await import('./provision.js')).renderConfig(...given),
  needs: async (...given) => (await import('./provision.js')).accountNeeds(...given),
  up: async (...given) => (await import('./provision.js')).provision(...given),
  open: async (address, access) =>
    address.provisioner === 'eksctl' && address.clusterName !== undefined
      ? (await import('./open.js')).openEks(address, access)
      : undefined,
};
