import { SECOND } from '../../base/duration.js';
import { pending } from '../../base/wait.js';
import type { Kube } from '../../kube/client.js';
import { EVENTS, manifest, SERVICES, type Service } from '../../kube/objects.js';
import { watchUntil } from '../../kube/watch.js';
import { warningAbout } from '../../kube/workloads.js';
import type { Step } from '../../report/events.js';
import { patience } from '../probes/patience.js';
import { WEB_PORT } from '../probes/probe-pods.js';
import type { Probe } from '../probes/probe.js';

export const NAME = 'web';

const AWS = 'service.beta.kubernetes.io/aws-load-balancer';
const SCHEME = `${AWS}-scheme`;
/** The load balancer controller and Auto Mode make an internal one unless they are told otherwise. */
const PUBLIC = { [SCHEME]: 'internet-facing' };
/** While it keeps clients' addresses, a network load balancer cannot answer a client on its target's node. */
const INTERNAL = {
  [SCHEME]: 'internal',
  [`${AWS}-target-group-attributes`]: 'preserve_client_ip.enabled=false',
};
/** Fargate has no node ports. */
const TO_PODS = { [`${AWS}-type`]: 'external', [`${AWS}-nlb-target-type`]: 'ip' };
/** The load balancer controller's words for a VPC with no public subnet. */
const NO_SUBNETS = /^FailedBuildModel: .*subnet/is;

export interface LoadBalancer {
  address: string;
  isInternal: boolean;
}

/** Makes the probe's Service, and waits for its address. It is public if the cluster can make such a one. */
export async function makeLoadBalancer(
  guest: Kube,
  { namespace, placement }: Probe,
  loadBalancerClass: string | undefined,
  step: Step,
): Promise<LoadBalancer> {
  const ports = [{ port: 80, targetPort: WEB_PORT }];
  const spec = { type: 'LoadBalancer', loadBalancerClass, selector: { probe: NAME }, ports };
  const annotations = { ...PUBLIC, ...(placement.allowsFargate && TO_PODS) };
  await guest.apply(manifest(SERVICES, { name: NAME, namespace, annotations }, { spec }));

  const hasLasted = patience();
  let isAskedAgain = false;
  return watchUntil(
    guest,
    'a load balancer',
    { services: { api: SERVICES, namespace }, events: { api: EVENTS, namespace } },
    async ({ services: [service], events }) => {
      if (!service) throw new Error("Something deleted the probe's Service.");
      const address = addressOf(service);
      if (address !== undefined) return { address, isInternal: isInternal(service, address) };

      const warning = warningAbout(service, events);
      if (!isAskedAgain && NO_SUBNETS.test(warning ?? '')) {
        isAskedAgain = true;
        step.skip(`a public load balancer: ${warning ?? ''}`);
        await guest.patch(SERVICES, service.metadata, { metadata: { annotations: INTERNAL } });
      }
      const hasEvent = events.some(({ involvedObject }) => involvedObject.uid === service.metadata.uid);
      if (!hasEvent && !isTakenUp(service) && hasLasted()) await requireController(guest, service);
      return pending(warning ?? 'the Service has no address');
    },
    step,
    SECOND,
  );
}

function addressOf({ status }: Service): string | undefined {
  const [ingress] = status?.loadBalancer?.ingress ?? [];
  return ingress?.hostname ?? ingress?.ip;
}

/** A cluster's policy can overrule what was asked for. */
const isInternal = ({ metadata: { annotations = {} } }: Service, address: string): boolean =>
  annotations[SCHEME] === 'internal' ||
  (annotations[`${AWS}-internal`] ?? 'false') !== 'false' ||
  address.startsWith('internal-');

const isTakenUp = (service: Service): boolean =>
  addressOf(service) !== undefined || (service.metadata.finalizers ?? []).length > 0;

/** A controller that serves other Services may only be busy with them. */
async function requireController(guest: Kube, { spec }: Service): Promise<void> {
  const isAlike = (other: Service): boolean =>
    other.spec?.type === 'LoadBalancer' && other.spec.loadBalancerClass === spec?.loadBalancerClass;
  if ((await guest.list({ api: SERVICES })).some((other) => isAlike(other) && isTakenUp(other))) return;
  const which = spec?.loadBalancerClass ? `of the class ${spec.loadBalancerClass}` : 'with no class';
  throw new Error(
    `No controller has taken up a LoadBalancer Service ${which}. ` +
      'Install one, name its class in load-balancer-class, or leave ccm out of phases.',
  );
}
