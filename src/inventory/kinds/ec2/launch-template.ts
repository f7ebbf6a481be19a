import { DeleteLaunchTemplateCommand, DescribeLaunchTemplatesCommand } from '@aws-sdk/client-ec2';
import { allPages } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import type { Kind } from '../../resource.js';
import { ec2Kind, page } from './common.js';

export const launchTemplate: Kind = {
  ...ec2Kind('launch-template', 'LaunchTemplate'),
  actions: ['ec2:DescribeLaunchTemplates', 'ec2:DeleteLaunchTemplate'],
  lookups: { idPrefix: 'lt', byId: 'launch-template-id' },

  // EC2 has no id filter for these, and asking by id fails if one is gone: list them all, then narrow.
  async list(aws, filter) {
    const ids = filter?.Name === this.lookups?.byId ? filter?.Values : undefined;
    const templates = await allPages(async (token) => {
      const answer = await aws.ec2(
        new DescribeLaunchTemplatesCommand({
          ...page(ids ? undefined : filter, token, 200),
          IncludeManagedResources: true,
        }),
      );
      return [answer.LaunchTemplates, answer.NextToken];
    });
    return templates
      .map(({ LaunchTemplateId = '', LaunchTemplateName, Tags, CreateTime, Operator }) => ({
        kind: this.name,
        id: LaunchTemplateId,
        note: LaunchTemplateName,
        tags: fromAwsTags(Tags),
        createdAt: CreateTime?.getTime(),
        managed: Operator?.Managed,
      }))
      .filter(({ id }) => ids?.includes(id) ?? true);
  },

  remove: (aws, { id }) => aws.ec2(new DeleteLaunchTemplateCommand({ LaunchTemplateId: id })),
};
