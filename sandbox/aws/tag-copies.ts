// moto's Tagging API misses EventBridge's rules and ECR's repositories, so their tags are copied after each change.
import type { Rule, Rules } from './rule.js';
import { tagMap, type Tag } from './tag-rules.js';
import { jsonOf } from './wire.js';

interface Named {
  RuleArn?: string;
  repository?: { repositoryArn: string };
  Tags?: Tag[];
  tags?: Tag[];
}

const copyingTags =
  (arnParameter: string): Rule =>
  async ({ region, call, forward }) => {
    const reply = await forward();
    if (reply.status >= 300) return reply;
    const made = jsonOf(reply) as Named | null;
    const arn =
      made?.RuleArn ??
      made?.repository?.repositoryArn ??
      (jsonOf(call) as Record<string, string>)[arnParameter] ??
      '';
    const listed = (await region.moto.askJson(call.service, region.name, 'ListTagsForResource', {
      [arnParameter]: arn,
    })) as Named;
    region.tagged.set(arn, tagMap(listed.Tags ?? listed.tags));
    return reply;
  };

const [ofRule, ofRepository] = [copyingTags('ResourceARN'), copyingTags('resourceArn')];

export const eventRules: Rules = { PutRule: ofRule, TagResource: ofRule, UntagResource: ofRule };

export const repositoryRules: Rules = {
  CreateRepository: ofRepository,
  TagResource: ofRepository,
  UntagResource: ofRepository,
};
