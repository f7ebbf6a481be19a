import { api, type KubeObject, type WithConditions } from '../../../src/kube/objects.js';

export type HostedCluster = KubeObject &
  WithConditions & {
    spec: {
      infraID: string;
      pausedUntil?: string;
      release: { image: string };
      dns: { baseDomain: string; publicZoneID: string };
      platform: {
        aws: {
          region: string;
          rolesRef: { nodePoolManagementARN: string };
          cloudProviderConfig: { vpc: string };
          resourceTags?: { key: string; value: string }[];
        };
      };
    };
  };

export type NodePool = KubeObject &
  WithConditions & {
    spec: {
      clusterName: string;
      replicas: number;
      pausedUntil?: string;
      platform: { aws: { instanceType: string; instanceProfile: string; subnet: { id: string } } };
    };
  };

export const VERSION = 'hypershift.openshift.io/v1beta1';
export const HOSTED_CLUSTERS = api<HostedCluster>(VERSION, 'HostedCluster');
export const NODE_POOLS = api<NodePool>(VERSION, 'NodePool');
export const ROUTES = api('route.openshift.io/v1', 'Route');

export const CLEANUP_ANNOTATION = 'hypershift.openshift.io/cleanup-cloud-resources';
export const OIDC_CONFIG = { name: 'oidc-storage-provider-s3-config', namespace: 'kube-public' };
