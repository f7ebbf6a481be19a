import type { OpenCluster } from '../cluster/cluster.js';
import { clusterApi } from './cluster-api/index.js';

export const PROVISIONERS = [clusterApi];

/** Asks each provisioner. An address that none knows is a bare kubeconfig. */
export const openCluster: OpenCluster = async (address, access) => {
  for (const provisioner of PROVISIONERS) {
    const cluster = await provisioner.open(address, access);
    if (cluster) return cluster;
  }
  const kube = (await import('../cluster/connect.js')).openKubeconfig(address.kubeconfig, access);
  return { kube, controllerNamespaces: PROVISIONERS.map((one) => one.controllerNamespaces) };
};
