/** The versions that provisioning installs. They are released and tested together upstream, so move them together. */
export const PINNED = {
  clusterApi: 'v1.13.4',
  awsProvider: 'v2.12.1',
  k0smotron: 'v2.0.4',
  k0s: 'v1.36.3+k0s.2',
  kind: 'v0.32.0',
  cloudControllerChart: '0.0.11',
  /** The cloud controller's image follows the cluster's minor version, up to this one. */
  newestCloudControllerMinor: 35,
  ebsChart: '2.58.0',
  probeImage: 'registry.k8s.io/e2e-test-images/busybox:1.37.0-1',
} as const;
