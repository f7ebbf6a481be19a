import { CreateTagsCommand, DeleteTagsCommand } from '@aws-sdk/client-ec2';
import { toAwsTags } from '../../../aws/tags.js';
import type { Filter, Kind } from '../../resource.js';

export const ec2Tagging: NonNullable<Kind['tagging']> = {
  actions: ['ec2:CreateTags', 'ec2:DeleteTags'],
  add: (aws, all, tags) =>
    aws.ec2(new CreateTagsCommand({ Resources: all.map(({ id }) => id), Tags: toAwsTags(tags) })),
  // One call, and each tag only if it still has the value that was seen.
  remove: (aws, all, tags) =>
    aws.ec2(new DeleteTagsCommand({ Resources: all.map(({ id }) => id), Tags: toAwsTags(tags) })),
};

/** What EC2's kinds share. `types` are its own and its parts' in an ARN, if they are not its name. */
export const ec2Kind = (
  name: string,
  typeInStack: string | undefined,
  types = [name],
): Pick<Kind, 'name' | 'scope' | 'arnTypes' | 'tagging' | 'inStack'> => ({
  name,
  scope: 'regional',
  arnTypes: types.map((type) => `ec2:${type}/`),
  tagging: ec2Tagging,
  inStack: typeInStack === undefined ? undefined : { type: `AWS::EC2::${typeInStack}` },
});

/** The input that EC2's Describe calls share. Paged calls draw on a larger rate limit than unpaged ones. */
export function page(
  filter: Filter | undefined,
  NextToken: string | undefined,
  MaxResults = 1000,
): { Filters?: Filter[]; NextToken?: string; MaxResults: number } {
  return { Filters: filter && [filter], NextToken, MaxResults };
}
