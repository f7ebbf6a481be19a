import type { LogGroups } from '../log-groups.js';
import type { Region, TagMap } from '../region.js';
import type { Rules } from '../rule.js';
import { removeTags } from '../tag-rules.js';
import { jsonOf, jsonReply } from '../wire.js';
import { clusterRules } from './clusters.js';
import { Eks, type EksHooks } from './model.js';
import { nodegroupRules } from './nodegroups.js';
import { accessRules, addonRules, fargateRules } from './parts.js';

export function eksRules(region: Region, logGroups: LogGroups, hooks: EksHooks): Rules {
  const eks = new Eks(region);
  return {
    ...clusterRules(eks, logGroups, hooks),
    ...nodegroupRules(eks, hooks),
    ...fargateRules(eks),
    ...addonRules(eks, hooks),
    ...accessRules(eks),
    ListTagsForResource: ({ param }) => jsonReply({ tags: eks.tagsOf(param('resourceArn')) }),
    TagResource({ call, param }) {
      Object.assign(eks.tagsOf(param('resourceArn')), (jsonOf(call) as { tags: TagMap }).tags);
      return jsonReply({});
    },
    UntagResource({ call, param }) {
      removeTags(eks.tagsOf(param('resourceArn')), call.params.getAll('tagKeys'));
      return jsonReply({});
    },
  };
}
