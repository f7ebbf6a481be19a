// Which nodes a check applies to. The phases and the diagnosis both go by this.
import { indexBy, present, summarise, unique } from '../base/lists.js';
import { nameOf, type Node } from './objects.js';
import { STATE_TAINTS } from './workloads.js';

/** A condition on a node's label, which a pod can also give to the scheduler. */
export interface LabelRule {
  key: string;
  operator: 'In' | 'NotIn';
  values: string[];
  /** Said of a node that does not meet it. */
  why: string;
}

export const OS = 'kubernetes.io/os';
export const COMPUTE_TYPE = 'eks.amazonaws.com/compute-type';

export const LINUX: LabelRule = { key: OS, operator: 'In', values: ['linux'], why: 'it does not run Linux' };
export const NOT_FARGATE: LabelRule = {
  key: COMPUTE_TYPE,
  operator: 'NotIn',
  values: ['fargate'],
  why: 'it is a Fargate node, which runs only the pod that it was made for',
};
const NOT_VIRTUAL: LabelRule = {
  key: 'type',
  operator: 'NotIn',
  values: ['virtual-kubelet'],
  why: 'it is a virtual node, with no machine of its own',
};

/** Which nodes a phase's check can use. */
export interface NodeNeed {
  rules: LabelRule[];
  /** Whether the check's pods go through the scheduler, or are bound to each node by name. Absent: it has no pods. */
  pods?: 'scheduled' | 'bound';
  /** The check's pods need what Fargate lacks, such as an EBS volume. */
  needsMachine?: boolean;
}

export const ANY_NODE: NodeNeed = { rules: [] };
export const MACHINES: NodeNeed = { rules: [NOT_VIRTUAL] };
export const FOR_A_POD: NodeNeed = { rules: [LINUX, NOT_FARGATE, NOT_VIRTUAL], pods: 'scheduled' };
export const FOR_A_POD_EACH: NodeNeed = { ...FOR_A_POD, pods: 'bound' };

export interface LeftOut {
  node: Node;
  why: string;
  isForTaint?: boolean;
}

export interface NodeChoice {
  nodes: Node[];
  leftOut: LeftOut[];
  /** The taint keys that the probes tolerate although the user did not ask, since no node is free of taints. */
  tolerated: string[];
}

/** The taints of a node that is being removed: Karpenter's, in its two spellings, and the cluster autoscaler's. */
const LEAVING = /^(karpenter\.sh\/disrupt(ed|ion)|ToBeDeletedByClusterAutoscaler)$/;
/** The taints of a node that is starting. A CNI, a storage driver or Karpenter removes its own when it is ready. */
const STARTING = /\/agent-not-ready$|^karpenter\.sh\/unregistered$/;

export const isLeaving = ({ metadata, spec }: Node): boolean =>
  metadata.deletionTimestamp !== undefined || (spec?.taints ?? []).some(({ key }) => LEAVING.test(key));

/** Whether a taint goes away by itself. The phases wait for that, and never leave the node out for it. */
export const isTransientTaint = (key: string): boolean => STATE_TAINTS.test(key) || STARTING.test(key);

/** The keys of the node's taints that keep an ordinary pod away for good. */
export const lastingTaints = ({ spec }: Node): string[] =>
  unique(
    (spec?.taints ?? [])
      .filter(({ key, effect }) => effect !== 'PreferNoSchedule' && !isTransientTaint(key))
      .map(({ key }) => key),
  );

export const meets = ({ metadata }: Node, { key, operator, values }: LabelRule): boolean =>
  values.includes(metadata.labels?.[key] ?? '') === (operator === 'In');

function whyUnfit(node: Node, { rules, pods }: NodeNeed): string | undefined {
  if (isLeaving(node)) return 'it is being removed';
  if (pods === 'bound' && node.metadata.annotations?.['kwok.x-k8s.io/node'] === 'fake')
    return 'it is simulated';
  return rules.find((rule) => !meets(node, rule))?.why;
}

/** The nodes that meet the need, and why each other is left out. If the user gives `tolerate`, no other taint is tolerated. */
export function chooseNodes(all: Node[], need: NodeNeed, tolerate?: string[]): NodeChoice {
  const sorted = all.toSorted((a, b) => nameOf(a).localeCompare(nameOf(b)));
  const fit = sorted.filter((node) => whyUnfit(node, need) === undefined);
  const isOpen = (node: Node): boolean => lastingTaints(node).length === 0 && !node.spec?.unschedulable;
  const mustTolerate = need.pods !== undefined && tolerate === undefined && !fit.some(isOpen);
  const tolerated = mustTolerate ? unique(fit.flatMap(lastingTaints)).sort() : [];
  // A pod with `nodeName` skips the scheduler, so taints count for it only if the user gave `tolerate`.
  const mindsTaints = need.pods === 'scheduled' || (need.pods === 'bound' && tolerate !== undefined);

  const leftOut = present(
    sorted.map((node): LeftOut | undefined => {
      const why = whyUnfit(node, need);
      if (why !== undefined) return { node, why };
      const taints = lastingTaints(node).filter((key) => !(tolerate ?? tolerated).includes(key));
      if (!mindsTaints || taints.length === 0) return undefined;
      return { node, why: `it is tainted ${taints.join(' and ')}`, isForTaint: true };
    }),
  );
  const out = new Set(leftOut.map(({ node }) => node));
  return { nodes: sorted.filter((node) => !out.has(node)), leftOut, tolerated };
}

/** A line for each reason: "a, b: it does not run Linux". */
export const describeLeftOut = (leftOut: LeftOut[]): string[] =>
  [...indexBy(leftOut, ({ why }) => [why])].map(
    ([why, group]) => `${summarise(group.map(({ node }) => nameOf(node)))}: ${why}`,
  );

/** The EC2 instance that a cloud controller has found to be this node. */
export const instanceIdOf = ({ spec }: Node): string | undefined =>
  /^aws:.*\/(i-\w+)$/.exec(spec?.providerID ?? '')?.[1];
