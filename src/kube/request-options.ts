import type { KubeConfig } from '@kubernetes/client-node';
import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { SECOND } from '../base/duration.js';
import { proxyAgent, proxyFor } from '../base/proxy.js';

const KEPT_FOR = 10 * SECOND;
const kept = new WeakMap<KubeConfig, { options: Promise<RequestOptions>; until: number }>();
const agents = new Map<string | undefined, Agent>();

/** As with kubectl, none travel unencrypted, unless the kubeconfig itself asks for an insecure connection. */
export function sendsCredentials(config: KubeConfig): boolean {
  const { server = '', skipTLSVerify = false } = config.getCurrentCluster() ?? {};
  return skipTLSVerify || !/^http:/i.test(server);
}

/** A kubeconfig's credentials and route. They are kept for a moment, or calls that start together would each run an exec plugin. */
export function requestOptionsOf(config: KubeConfig): Promise<RequestOptions> {
  const known = kept.get(config);
  if (known && known.until > Date.now()) return known.options;
  const filled: RequestOptions = { headers: { 'user-agent': 'cluster-e2e' } };
  const filling = sendsCredentials(config) ? config.applyToHTTPSOptions(filled) : Promise.resolve();
  const options = filling.then(() => ({ ...filled, agent: agentOf(config) }));
  kept.set(config, { options, until: Date.now() + KEPT_FOR });
  return options;
}

/** Shared, or each look at a cluster would leave connections open, of which a proxy allows only so many. */
function agentOf(config: KubeConfig): Agent {
  const { name = '', server = '', proxyUrl } = config.getCurrentCluster() ?? {};
  // A proxy would take kind's address for its own machine's.
  const isLocalKind = name.startsWith('kind-') && /^https:\/\/(127\.0\.0\.1|localhost|\[::1\]):/.test(server);
  const proxy = proxyUrl || (isLocalKind ? '' : undefined);
  const agent = agents.get(proxy) ?? proxyAgent((url) => proxy ?? proxyFor(url));
  agents.set(proxy, agent);
  return agent;
}
