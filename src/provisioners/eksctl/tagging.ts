import { CreateOrUpdateTagsCommand } from '@aws-sdk/client-auto-scaling';
import { TagOpenIDConnectProviderCommand } from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/client.js';
import { AwsError, recoverable, unlessGone } from '../../aws/errors.js';
import { eks } from '../../aws/services.js';
import { toAwsTags } from '../../aws/tags.js';
import { chunks, indexBy, present } from '../../base/lists.js';
import { ownersOf, TAG, type Tags } from '../../identity/tags.js';
import { autoScalingGroup } from '../../inventory/kinds/auto-scaling/group.js';
import { oidcProvider } from '../../inventory/kinds/iam/oidc-provider.js';
import { kindOf } from '../../inventory/kinds/index.js';
import { scanCluster } from '../../inventory/scanner.js';
import type { Step } from '../../report/events.js';
import { addonsOf } from './evidence.js';

/**
 * Puts the run's tags on what no field of a ClusterConfig reaches, such as EKS's own security group and the
 * OIDC provider. Cleanup finds all that by the cluster's name, so a failure here is only a warning.
 */
export async function tagTheRest(aws: Aws, name: string, tags: Tags, { warn }: Step): Promise<void> {
  const attempt = async (call: Promise<unknown>): Promise<void> => {
    const answer = await unlessGone(call).catch(recoverable);
    if (answer instanceof AwsError) warn(`The run's tags did not reach everything: ${answer.message}`);
  };
  const { selection, failures } = await scanCluster(aws, name, {
    repository: tags[TAG.repository],
    ignoreKeep: true,
  });
  for (const { message } of failures) warn(`The run's tags may not have reached everything: ${message}`);
  const selected = [...selection.verdicts.values()].flatMap(({ fate, resource }) =>
    fate === 'selected' ? resource : [],
  );
  const members = new Set(selected.flatMap((resource) => resource.members ?? []));
  // Only on proof: with these tags, a thing is the run's whoever made it.
  const bare = selected.filter(
    ({ id, tags: own }) => !(TAG.run in own) && (members.has(id) || ownersOf(own).includes(name)),
  );

  for (const [tagging, all] of indexBy(bare, (resource) => present([kindOf(resource)?.tagging])))
    for (const batch of chunks(all, 200)) await attempt(tagging.add(aws, batch, tags));
  const Tags = toAwsTags(tags);
  for (const { id } of bare.filter(({ kind }) => kind === autoScalingGroup.name)) {
    const group = {
      ResourceId: id.replace('autoScalingGroup/', ''),
      ResourceType: 'auto-scaling-group',
      PropagateAtLaunch: false,
    };
    await attempt(
      aws.autoScaling(new CreateOrUpdateTagsCommand({ Tags: Tags.map((tag) => ({ ...tag, ...group })) })),
    );
  }
  for (const { id } of bare.filter(({ kind }) => kind === oidcProvider.name))
    await attempt(aws.iam(new TagOpenIDConnectProviderCommand({ OpenIDConnectProviderArn: id, Tags })));
  const tagAddons = async (): Promise<void> => {
    for (const { addonArn: resourceArn, tags: own = {} } of await addonsOf(aws, name))
      if (!(TAG.run in own)) await eks(aws, 'TagResource', { resourceArn, tags });
  };
  await attempt(tagAddons());
}
