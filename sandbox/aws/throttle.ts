import type { Call } from './wire.js';

type Bucket = [size: number, refillPerSecond: number];

/** From AWS's guides to request throttling in EC2, Elastic Load Balancing and Route 53. */
const EC2_BUCKETS: Partial<Record<string, Bucket>> = {
  DeleteNetworkInterface: [100, 5],
  DeleteVolume: [100, 5],
  DeleteSnapshot: [100, 5],
  TerminateInstances: [100, 5],
  CreateTags: [100, 10],
  DeleteNatGateway: [10, 1],
  CreateNatGateway: [10, 1],
  DeleteVpcEndpoints: [4, 0.3],
  RunInstances: [5, 2],
};

function bucketsOf({ service, action }: Call): [name: string, Bucket][] {
  const isRead = action.startsWith('Describe');
  if (service === 'ec2') return [[action, EC2_BUCKETS[action] ?? (isRead ? [100, 20] : [50, 5])]];
  if (service === 'route53') return [['all', [5, 5]]];
  if (service === 'tagging') return [[action, [15, 15]]];
  if (service !== 'elasticloadbalancing' && service !== 'elbv2') return [];
  const own: [string, Bucket] = isRead
    ? ['reads', [40, 10]]
    : action === 'CreateLoadBalancer'
      ? [action, [10, 0.2]]
      : ['writes', [20, 3]];
  return [own, ['all', [40, 10]]];
}

/** AWS's token buckets, one set for each region and service. A global service has one in all. */
export class Throttle {
  private readonly levels = new Map<string, { tokens: number; at: number }>();

  admits(call: Call): boolean {
    const now = Date.now();
    const levels = bucketsOf(call).map(([name, [size, refillPerSecond]]) => {
      const key = `${call.region ?? 'global'} ${call.service} ${name}`;
      const { tokens, at } = this.levels.get(key) ?? { tokens: size, at: now };
      const level = { tokens: Math.min(size, tokens + ((now - at) / 1000) * refillPerSecond), at: now };
      this.levels.set(key, level);
      return level;
    });
    if (levels.some(({ tokens }) => tokens < 1)) return false;
    for (const level of levels) level.tokens--;
    return true;
  }
}
