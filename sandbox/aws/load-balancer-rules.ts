import { EC2 } from './ec2-kinds.js';
import { addServiceInterface, removeInterface } from './interfaces.js';
import type { Region } from './region.js';
import type { RuleContext, Rules } from './rule.js';
import { DELAYS } from './settings.js';
import { nodesAt, pageOf, ApiError, textAt, valuesOf, xmlReply, type Reply } from './wire.js';

/** Both versions of Elastic Load Balancing in one region: interfaces that linger, limits, and pages. */
export function loadBalancerRules(): { classic: Rules; v2: Rules } {
  /** By name for classic load balancers, and by ARN for the others. */
  const interfacesOf = new Map<string, string[]>();
  const deletedArns = new Set<string>();

  const removeInterfacesLater = (region: Region, key: string): void => {
    for (const id of interfacesOf.get(key) ?? [])
      region.later(DELAYS.loadBalancerInterfaces, () => removeInterface(region, id));
    interfacesOf.delete(key);
  };

  const classic: Rules = {
    CreateLoadBalancer(context) {
      const { region, param, forward } = context;
      if (
        [...interfacesOf.keys()].filter((key) => !key.startsWith('arn:')).length >=
        region.settings.quotas.classicLoadBalancers
      ) {
        throw new ApiError('TooManyLoadBalancers', 'Exceeded quota of account');
      }
      const name = param('LoadBalancerName');
      return forward(async () => {
        interfacesOf.set(name, await addInterfaces(context, name, 'interface'));
        // AWS starts each with a health check, and the cloud controller crashes without one.
        await region.moto.ask('elasticloadbalancing', region.name, 'ConfigureHealthCheck', {
          LoadBalancerName: name,
          'HealthCheck.Target': `TCP:${param('Listeners.member.1.InstancePort')}`,
          'HealthCheck.Interval': '30',
          'HealthCheck.Timeout': '5',
          'HealthCheck.UnhealthyThreshold': '2',
          'HealthCheck.HealthyThreshold': '10',
        });
      });
    },
    DeleteLoadBalancer: ({ region, param, forward }) =>
      forward(() => removeInterfacesLater(region, param('LoadBalancerName'))),
    DescribeLoadBalancers: (context) => paged(context, 'LoadBalancerDescriptions', 'LoadBalancerName'),
    DescribeTags({ call, forward }) {
      refuseOverTwenty(valuesOf(call.params, /^LoadBalancerNames\.member\./));
      return forward();
    },
  };

  const v2: Rules = {
    CreateLoadBalancer: (context) =>
      context.forward(async (answer) => {
        const arn = textAt(answer, 'CreateLoadBalancerResult.LoadBalancers.LoadBalancerArn') ?? '';
        const type = context.param('Type') === 'network' ? 'network_load_balancer' : 'interface';
        interfacesOf.set(arn, await addInterfaces(context, arn.replace(/^.*:loadbalancer\//, ''), type));
      }),
    async DeleteLoadBalancer({ region, param, forward }) {
      const LoadBalancerArn = param('LoadBalancerArn');
      const answer = await region.moto.ask('elbv2', region.name, 'DescribeLoadBalancerAttributes', {
        LoadBalancerArn,
      });
      const attributes = nodesAt(answer, 'DescribeLoadBalancerAttributesResult.Attributes');
      if (attributes.some(({ Key, Value }) => Key === 'deletion_protection.enabled' && Value === 'true')) {
        throw new ApiError(
          'OperationNotPermitted',
          `Load balancer '${LoadBalancerArn}' cannot be deleted because deletion protection is enabled`,
        );
      }
      if (region.where(EC2.endpointService, 'networkLoadBalancerArnSet', LoadBalancerArn).length > 0) {
        throw new ApiError(
          'ResourceInUse',
          `Load balancer '${LoadBalancerArn}' cannot be deleted because it is currently associated with another service`,
        );
      }
      return forward(() => {
        deletedArns.add(LoadBalancerArn);
        removeInterfacesLater(region, LoadBalancerArn);
      });
    },
    DeleteTargetGroup: ({ param, forward }) => forward(() => deletedArns.add(param('TargetGroupArn'))),
    DescribeLoadBalancers: (context) => paged(context, 'LoadBalancers', 'LoadBalancerArn'),
    DescribeTargetGroups: (context) => paged(context, 'TargetGroups', 'TargetGroupArn'),
    DescribeTags({ call, forward }) {
      const arns = valuesOf(call.params, /^ResourceArns\.member\./);
      refuseOverTwenty(arns);
      const gone = arns.find((arn) => deletedArns.has(arn));
      if (gone)
        throw new ApiError(
          gone.includes(':targetgroup/') ? 'TargetGroupNotFound' : 'LoadBalancerNotFound',
          `'${gone}' not found`,
        );
      return forward();
    },
  };

  return { classic, v2 };
}

/** One in each subnet. They hold the subnet, the groups and, through their addresses, the internet gateway. */
async function addInterfaces(
  { region, call, param }: RuleContext,
  name: string,
  type: string,
): Promise<string[]> {
  const groupIds = valuesOf(call.params, /^SecurityGroups\.member\./);
  const ids: string[] = [];
  for (const [key, subnetId] of call.params) {
    if (!/^(Subnets\.member\.\d+|SubnetMappings\.member\.\d+\.SubnetId)$/.test(key)) continue;
    const AllocationId = key.endsWith('.SubnetId') ? param(key.replace(/SubnetId$/, 'AllocationId')) : '';
    const isPublic = param('Scheme') !== 'internal' && AllocationId === '';
    const NetworkInterfaceId = await addServiceInterface(region, subnetId, {
      description: `ELB ${name}`,
      type,
      groupIds,
      isPublic,
    });
    if (AllocationId !== '') await region.write('AssociateAddress', { AllocationId, NetworkInterfaceId });
    ids.push(NetworkInterfaceId);
  }
  return ids;
}

function refuseOverTwenty(names: string[]): void {
  if (names.length > 20)
    throw new ApiError('ValidationError', 'Member must have length less than or equal to 20');
}

/** moto's own marker breaks when the item that it names is deleted. */
async function paged({ region, call, param }: RuleContext, list: string, key: string): Promise<Reply> {
  const asked = Object.fromEntries([...call.params].filter(([name]) => name !== 'Marker'));
  const answer = await region.moto
    .ask(call.service, region.name, call.action, {
      ...asked,
      PageSize: '100000',
    })
    .catch((error: unknown) => {
      // moto says this of a load balancer that has no target group yet.
      if (error instanceof ApiError && error.code === 'TargetGroupNotFound' && param('LoadBalancerArn'))
        return {};
      throw error;
    });
  const size = Math.min(Number(param('PageSize') || 400), region.settings.pageSize);
  const { page, next } = pageOf(
    nodesAt(answer, `${call.action}Result.${list}`),
    (item) => textAt(item, key) ?? '',
    param('Marker'),
    size,
  );
  return xmlReply(`${call.action}Response`, {
    [`${call.action}Result`]: { [list]: { member: page }, NextMarker: next },
  });
}
