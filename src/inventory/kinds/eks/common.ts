import { arnBeside, parseArn } from '../../../aws/arns.js';
import { eks } from '../../../aws/services.js';
import { NAMED_FOR, type Tags } from '../../../identity/tags.js';
import type { Kind } from '../../resource.js';
import { anyOf, EKS, EKSCTL } from '../signs.js';

/** From `nodegroup/<cluster>/<name>/<id>`, and the like. */
export function namesInArn(arn: string): { clusterName: string; name: string } {
  const [, clusterName = '', name = ''] = parseArn(arn).resource.split('/');
  return { clusterName, name };
}

/** An ARN in the same region, without the random id that EKS ends some with. */
export const eksArn = (beside: string, ...parts: string[]): string =>
  arnBeside(beside, { service: 'eks', resource: parts.join('/') });

/** EKS itself says whose each of these is, whatever its tags say. */
export const tagsOf = (arn: string, tags: Tags = {}): Tags => ({
  ...tags,
  [NAMED_FOR]: namesInArn(arn).clusterName,
});

const tagging: NonNullable<Kind['tagging']> = {
  actions: ['eks:TagResource', 'eks:UntagResource'],
  add: (aws, all, tags) =>
    Promise.all(all.map(({ id }) => eks(aws, 'TagResource', { resourceArn: id, tags }))),
  remove: (aws, all, tags) =>
    Promise.all(
      all.map(({ id }) => eks(aws, 'UntagResource', { resourceArn: id, tagKeys: Object.keys(tags) })),
    ),
};

export const eksKind = {
  scope: 'regional',
  isOptional: true,
  signs: anyOf(EKS, EKSCTL),
  slow: true,
  tagging,
  clusterInId: (arn) => namesInArn(arn).clusterName,
} satisfies Partial<Kind>;
