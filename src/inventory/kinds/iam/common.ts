import { arnBeside, lastPartOf } from '../../../aws/arns.js';
import { allPages } from '../../../aws/client.js';
import type { Kind } from '../../resource.js';
import { anyOf, EKSCTL, KARPENTER, KOPS, OPENSHIFT } from '../signs.js';

export const iamKind = {
  scope: 'global',
  isOptional: true,
  signs: anyOf(EKSCTL, KARPENTER, KOPS, OPENSHIFT),
} satisfies Partial<Kind>;

/** An ARN without its path, which is all that a name gives. A name is unique in the account. */
export const pathless = (beside: string, type: string, name = lastPartOf(beside)): string =>
  arnBeside(beside, { service: 'iam', region: '', resource: `${type}/${name}` });

export const namedInStack = (type: string, typeInArn: string): NonNullable<Kind['inStack']> => ({
  type: `AWS::IAM::${type}`,
  idOf: (name, stack) => pathless(stack, typeInArn, name),
  physicalIdOf: ({ id }) => lastPartOf(id),
  needsClearing: true,
});

export const iamPages = <Answer extends { IsTruncated?: boolean; Marker?: string }, T>(
  ask: (paging: { Marker?: string; MaxItems: number }) => Promise<Answer>,
  itemsOf: (answer: Answer) => T[] | undefined,
): Promise<T[]> =>
  allPages(async (Marker) => {
    const answer = await ask({ Marker, MaxItems: 1000 });
    return [itemsOf(answer), answer.IsTruncated ? answer.Marker : undefined];
  });
