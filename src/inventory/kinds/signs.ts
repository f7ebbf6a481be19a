// Tag keys and descriptions that show which tool made a cluster, and so which services it uses.

export const EKSCTL = /^(alpha\.eksctl\.io|eksctl\.cluster\.k8s\.io)\//;
export const EKS = /^(aws:)?eks:|^Amazon EKS /;
export const KARPENTER = /^karpenter\.(sh\/nodepool|k8s\.aws\/)/;
export const KOPS = /^kops\.k8s\.io\//;
export const OPENSHIFT = /^(hypershift\.openshift\.io\/|openshiftClusterID$)/;

export const anyOf = (...signs: RegExp[]): RegExp => new RegExp(signs.map(({ source }) => source).join('|'));
