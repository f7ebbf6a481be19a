// How a probe's pod is placed.
import type { V1PodSpec } from '@kubernetes/client-node';
import { COMPUTE_TYPE, LINUX, OS, type LabelRule } from '../../kube/nodes.js';

export interface Placement {
  rules: LabelRule[];
  /** The taint keys to tolerate. Absent: all. */
  tolerated?: string[];
  /** Fargate may take the pods, and then makes a node for each. */
  allowsFargate?: boolean;
}

export interface Place {
  /** It is bound to that node, without the scheduler. */
  node?: string;
  /** The scheduler chooses among these. */
  among?: string[];
}

export function placementSpec({ rules, tolerated }: Placement, { node, among }: Place): Partial<V1PodSpec> {
  const matchExpressions = rules
    .filter((rule) => rule !== LINUX)
    .map(({ key, operator, values }) => ({ key, operator, values }));
  // A term may name only one node.
  const nodeSelectorTerms =
    among?.map((name) => ({ matchFields: [{ key: 'metadata.name', operator: 'In', values: [name] }] })) ??
    (matchExpressions.length > 0 ? [{ matchExpressions }] : []);
  return {
    nodeName: node,
    nodeSelector: { [OS]: 'linux' },
    tolerations: tolerated?.map((key) => ({ key, operator: 'Exists' })) ?? [{ operator: 'Exists' }],
    ...(nodeSelectorTerms.length > 0 && {
      affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
    }),
  };
}

/** No autoscaler is to remove a probe's node, nor a Fargate profile to take a pod that is meant for a machine. */
export const placementAnnotations = ({ allowsFargate }: Placement): Record<string, string> => ({
  'karpenter.sh/do-not-disrupt': 'true',
  'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false',
  ...(!allowsFargate && { [COMPUTE_TYPE]: 'ec2' }),
});
