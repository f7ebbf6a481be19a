import { setTimeout as sleep } from 'node:timers/promises';

type Rate = readonly [burst: number, perSecond: number];

/** AWS's documented buckets, per account and region. The first match counts. */
const RATES: [RegExp, Rate][] = [
  [/^ec2:DeleteNatGateway$/, [10, 1]],
  [/^ec2:DeleteVpcEndpoints$/, [4, 0.3]],
  [/^ec2:(DeleteNetworkInterface|DeleteVolume|DeleteSnapshot|TerminateInstances)$/, [100, 5]],
  [/^ec2:CreateTags$/, [100, 10]],
  [/^ec2:Describe/, [100, 20]],
  [/^ec2:/, [50, 5]],
  [/^elasticloadbalancing:Describe/, [40, 10]],
  [/^elasticloadbalancing:/, [20, 3]],
  [/^(s3|sqs):|^kms:(List|Describe)/, [100, 100]],
];
const OTHER_RATE: Rate = [20, 10];
/** Elastic Load Balancing also has one bucket for all the actions of an API version. */
const ELB_TOTAL_RATE: Rate = [40, 10];
/** Route 53 has 5 a second for the whole account, which every external-dns draws on too. */
const ROUTE_53_TOTAL_RATE: Rate = [4, 4];

/** Spaces out the calls of one client so that AWS has no need to throttle them. */
export class Pacer {
  /** When each bucket will be full again, had nothing more been asked of it. */
  private readonly fullAt = new Map<string, number>();

  async turnOf(action: string, signal: AbortSignal): Promise<void> {
    await this.take(action, RATES.find(([pattern]) => pattern.test(action))?.[1] ?? OTHER_RATE, signal);
    if (action.startsWith('elasticloadbalancing:')) await this.take('total', ELB_TOTAL_RATE, signal);
    if (action.startsWith('route53:')) await this.take('total', ROUTE_53_TOTAL_RATE, signal);
  }

  private async take(bucket: string, [burst, perSecond]: Rate, signal: AbortSignal): Promise<void> {
    const now = Date.now();
    const tokenMs = 1000 / perSecond;
    const fullAt = Math.max(now, this.fullAt.get(bucket) ?? now) + tokenMs;
    this.fullAt.set(bucket, fullAt);
    const wait = fullAt - burst * tokenMs - now;
    if (wait > 0) await sleep(wait, undefined, { signal });
  }
}
