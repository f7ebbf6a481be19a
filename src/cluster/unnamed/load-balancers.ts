// k0rdent gives a hosted cluster's cloud controller the host's name, so its load balancers look like the host's own.
import type { Aws } from '../../aws/client.js';
import { elb, elbv2 } from '../../aws/services.js';
import { toAwsTags } from '../../aws/tags.js';
import { parseClusterName } from '../../identity/names.js';
import { ownersOf, TAG } from '../../identity/tags.js';
import type { listKind } from '../../inventory/kind.js';
import { ec2Tagging } from '../../inventory/kinds/ec2/common.js';
import { securityGroup } from '../../inventory/kinds/ec2/security-group.js';
import { classicLoadBalancer } from '../../inventory/kinds/elb/classic-load-balancer.js';
import { loadBalancer } from '../../inventory/kinds/elb/load-balancer.js';
import { targetGroup } from '../../inventory/kinds/elb/target-group.js';
import type { Service } from '../../kube/objects.js';
import type { Resource } from '../../ownership/resource.js';

/** The cloud controller names a load balancer, and its security group, after the Service's uid. */
const nameFor = ({ metadata: { uid = '' } }: Service): string => `a${uid.replaceAll('-', '')}`.slice(0, 32);

/** Gives the run's tags to what the cloud controller made for these Services under another cluster's name. */
export async function tagLoadBalancers(
  services: Service[],
  cluster: string,
  aws: Aws,
  list: typeof listKind,
): Promise<void> {
  const names = services.filter(({ spec }) => spec?.type === 'LoadBalancer').map(nameFor);
  const leg = parseClusterName(cluster);
  if (names.length === 0 || !leg) return;
  const [classic, network, targets, groups] = await Promise.all([
    list(classicLoadBalancer, aws),
    list(loadBalancer, aws),
    list(targetGroup, aws),
    list(securityGroup, aws, { Name: 'group-name', Values: names.map((name) => `k8s-elb-${name}`) }),
  ]);
  const isNamed = (id: string): boolean => id.split('/').some((part) => names.includes(part));
  const lacksName = ({ tags }: Resource): boolean => !(TAG.run in tags) && !ownersOf(tags).includes(cluster);
  const isWanted = (one: Resource): boolean =>
    [one.id, ...(one.heldBy ?? [])].some(isNamed) && lacksName(one);

  const tags = { [TAG.run]: leg.runId, [TAG.cluster]: cluster };
  const Tags = toAwsTags(tags);
  await Promise.all([
    ...classic
      .filter(isWanted)
      .map(({ details }) => elb(aws, 'AddTags', { LoadBalancerNames: [details?.name ?? ''], Tags })),
    ...[...network, ...targets]
      .filter(isWanted)
      .map(({ details }) => elbv2(aws, 'AddTags', { ResourceArns: [details?.arn ?? ''], Tags })),
    ...groups.filter(lacksName).map((group) => ec2Tagging.add(aws, [group], tags)),
  ]);
}
