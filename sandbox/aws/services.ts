import { autoScalingRules } from './auto-scaling-rules.js';
import { describeEc2 } from './ec2-listings.js';
import { instanceRules } from './instance-rules.js';
import { loadBalancerRules } from './load-balancer-rules.js';
import { natAndEndpointRules } from './nat-and-endpoint-rules.js';
import { networkRules } from './network-rules.js';
import { quotaRules } from './quota-rules.js';
import type { Region } from './region.js';
import type { RuleContext, Rules } from './rule.js';
import { checkTags } from './tag-rules.js';
import { TaggingApi } from './tagging-api.js';
import { parseXml, ApiError, type Call, type Reply } from './wire.js';

/** The services of one region: each call goes to its rule, or straight to moto if it has none. */
export class Services {
  private readonly rules: Partial<Record<string, Rules>>;
  private readonly tagging: TaggingApi;

  constructor(readonly region: Region) {
    const { classic, v2 } = loadBalancerRules();
    this.tagging = new TaggingApi(region);
    this.rules = {
      ec2: { ...networkRules, ...instanceRules, ...natAndEndpointRules },
      elasticloadbalancing: classic,
      elbv2: v2,
      servicequotas: quotaRules,
      autoscaling: autoScalingRules(),
      tagging: {
        GetResources: ({ call }) => this.tagging.getResources(call),
        GetTagKeys: ({ call }) => this.tagging.getNames(call),
        GetTagValues: ({ call }) => this.tagging.getNames(call),
      },
    };
  }

  async answer(call: Call): Promise<Reply> {
    const isRead = /^(Describe|List|Get|Head)/.test(call.action);
    const listing = isRead && call.service === 'ec2' ? await describeEc2(this.region, call) : undefined;
    if (listing) return listing;

    const context: RuleContext = {
      region: this.region,
      call,
      param: (name) => call.params.get(name) ?? '',
      forward: async (then) => {
        const reply = await this.region.moto.forward({ ...call, body: call.bytes });
        if (reply.status >= 300 || isRead) return reply;
        if (call.service === 'ec2')
          await this.region.refreshAfter(call.action, call.body, reply.body.toString());
        else if (!call.action.startsWith('Delete')) this.tagging.invalidate();
        await then?.(parseXml(reply.body));
        return reply;
      },
    };
    const follow = async (): Promise<Reply> =>
      this.rules[call.service]?.[call.action]?.(context) ?? context.forward();
    if (isRead) return follow();

    // moto carries out some dry runs.
    if (context.param('DryRun') === 'true')
      throw new ApiError('DryRunOperation', 'Request would have succeeded, but DryRun flag is set.', 412);
    checkTags(call);
    return this.region.exclusively(follow);
  }
}
