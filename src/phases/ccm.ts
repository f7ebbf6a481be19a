import { hasLoadBalancerAt } from '../aws/load-balancers.js';
import { SECOND } from '../base/duration.js';
import { messageOf } from '../base/errors.js';
import { present, summarise } from '../base/lists.js';
import { pending, waitFor } from '../base/wait.js';
import type { Kube } from '../kube/client.js';
import { EVENTS, manifest, SERVICES, type Node } from '../kube/objects.js';
import { watchUntil } from '../kube/watch.js';
import { REAL_NODES, warningAbout } from '../kube/workloads.js';
import type { Step } from '../report/events.js';
import { confirmInAws } from './probes/aws-check.js';
import { httpGet, withPort } from './probes/http.js';
import { startPods, WEB_PORT, WEB_SERVER } from './probes/probe-pods.js';
import { withProbe } from './probes/probe.js';
import { NO_DATA_PATH, type Phase, type Target } from './runner/phase.js';

const UNINITIALIZED = 'node.cloudprovider.kubernetes.io/uninitialized';
const NAME = 'web';

export const ccm: Phase = { name: 'ccm', stage: 2, needs: () => ({ aws: true }), run };

async function run(target: Target, step: Step): Promise<string> {
  const { guest, dataPath, probeImage: image } = target;
  await nodesInitialized(guest, step);

  return withProbe(target, 'ccm', step, async ({ namespace, nonce }) => {
    const spec = {
      type: 'LoadBalancer',
      selector: { probe: NAME },
      ports: [{ port: 80, targetPort: WEB_PORT }],
    };
    await guest.apply(manifest(SERVICES, { name: NAME, namespace }, { spec }));

    const address = await addressAssigned(guest, namespace, step);
    step.info(`the Service has the address ${address}`);
    if (dataPath) {
      const server = { name: NAME, image, script: WEB_SERVER, env: { NONCE: nonce } };
      await startPods(guest, namespace, [server], 'the pod behind the load balancer', step);
      await nonceServed(nonce, address, step);
    } else {
      step.skip(`a request through the load balancer: ${NO_DATA_PATH}`);
    }

    const goneFromAws = await confirmInAws(target, step, {
      what: `the load balancer ${address}`,
      whyNot: /\.amazonaws\.com(\.cn)?$/i.test(address) ? undefined : 'its address is not one of AWS',
      exists: (aws) => hasLoadBalancerAt(aws, address),
    });
    await guest.delete(SERVICES, { name: NAME, namespace });
    await watchUntil(
      guest,
      'the Service to go',
      { services: { api: SERVICES, namespace }, events: { api: EVENTS, namespace } },
      ({ services: [service], events }) =>
        service
          ? pending(warningAbout(service, events) ?? 'the cloud controller has not released it')
          : undefined,
      step,
    );
    await goneFromAws();
    return `a load balancer was made, ${dataPath ? 'returned the nonce, ' : ''}and was removed with its Service`;
  });
}

function nodesInitialized(guest: Kube, step: Step): Promise<void> {
  const faultOf = ({ metadata, spec }: Node): string | undefined => {
    if (spec?.taints?.some(({ key }) => key === UNINITIALIZED))
      return `${metadata.name} has the taint ${UNINITIALIZED}`;
    return spec?.providerID ? undefined : `${metadata.name} has no provider id`;
  };
  return watchUntil(
    guest,
    'the cloud controller to initialise the nodes',
    { nodes: REAL_NODES },
    ({ nodes }) => {
      const faults = nodes.length === 0 ? ['the cluster has no nodes'] : present(nodes.map(faultOf));
      return faults.length === 0 ? undefined : pending(summarise(faults, 3, '; '));
    },
    step,
  );
}

function addressAssigned(guest: Kube, namespace: string, step: Step): Promise<string> {
  return watchUntil(
    guest,
    'a load balancer',
    { services: { api: SERVICES, namespace }, events: { api: EVENTS, namespace } },
    ({ services: [service], events }) => {
      if (!service) throw new Error("Something deleted the probe's Service.");
      const [ingress] = service.status?.loadBalancer?.ingress ?? [];
      return (
        ingress?.hostname ??
        ingress?.ip ??
        pending(warningAbout(service, events) ?? 'the Service has no address')
      );
    },
    step,
  );
}

async function nonceServed(nonce: string, address: string, step: Step): Promise<void> {
  // A new load balancer's name does not resolve at first, and its targets start out unhealthy.
  const url = `http://${withPort(address)}/nonce`;
  await waitFor(
    `an answer from ${url}`,
    async () => {
      const answer = await httpGet(url, step.signal).catch(messageOf);
      step.signal.throwIfAborted();
      if (typeof answer === 'string') return pending(answer);
      if (answer.status === 200 && answer.body === nonce) return undefined;
      return pending(
        `HTTP ${answer.status} with ${JSON.stringify(answer.body)}, which is not this run's nonce`,
      );
    },
    step,
    { intervalMs: SECOND },
  );
}
