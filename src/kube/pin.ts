// A user's command may point its kubeconfig at another cluster, as `aws eks update-kubeconfig` does.
import type { KubeConfig } from '@kubernetes/client-node';
import { createHash } from 'node:crypto';
import { inContext, loadKubeconfig } from './kubeconfig.js';

/** Which cluster a kubeconfig opened. It holds no secret. */
export interface Pin {
  context: string;
  /** A hash of the API's address and its certificate authority. */
  api: string;
}

export function pinOf(config: KubeConfig): Pin {
  const { server, caData, caFile } = config.getCurrentCluster() ?? {};
  const api = createHash('sha256')
    .update(JSON.stringify([server, caData, caFile]))
    .digest('hex');
  return { context: config.currentContext, api };
}

/** Opens the cluster that the file opened when it was pinned, or throws. */
export async function loadPinned(
  path: string,
  pin: Pin,
  hide: (secret: string) => void,
): Promise<KubeConfig> {
  const config = loadKubeconfig((await inContext(path, pin.context)) ?? path, hide);
  if (pinOf(config).api !== pin.api) throw new Error(`The kubeconfig ${path} now opens another cluster.`);
  return config;
}
