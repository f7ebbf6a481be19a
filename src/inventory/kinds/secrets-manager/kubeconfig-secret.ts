import { secretKind } from './common.js';

/** A kept cluster's kubeconfig is stored under this prefix, which no node's role may read. */
export const KUBECONFIG_SECRET_PREFIX = 'cluster-e2e/kubeconfig/';

export const kubeconfigSecret = secretKind('kubeconfig-secret', KUBECONFIG_SECRET_PREFIX);
