// Which nodes a check applies to. The phases and the diagnosis both go by this.
import { indexBy, present, summarise, unique } from '../base/lists.js';
import { nameOf, type Node } from './objects.js';
import { OF_STATE } from './workloads.js';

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

/** What a check needs of a node. */
export interface NodeNeed {
  rules: LabelRule[];
  /** Whether its pods are left to the scheduler, or bound to each node. Absent: it has none. */
  pods?: 'scheduled' | 'bound';
  /** Its pods need what Fargate lacks. */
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
  /** The taint keys that have to be tolerated unasked, since every node has one. */
  tolerated: string[];
}

/** Karpenter's, in its two spellings, and the cluster autoscaler's. */
const LEAVING = /^(karpenter\.sh\/disrupt(ed|ion)|ToBeDeletedByClusterAutoscaler)$/;
/** A CNI or a storage driver removes its own once it runs on the node. */
const STARTING = /\/agent-not-ready$|^karpenter\.sh\/unregistered$/;

export const isLeaving = ({ metadata, spec }: Node): boolean =>
  metadata.deletionTimestamp !== undefined || (spec?.taints ?? []).some(({ key }) => LEAVING.test(key));

/** Such a taint is waited out. It is never a reason to leave a node out. */
export const isPassing = (key: string): boolean => OF_STATE.test(key) || STARTING.test(key);

/** The keys of those that keep an ordinary pod away for good. */
export const lastingTaints = ({ spec }: Node): string[] =>
  unique(
    (spec?.taints ?? [])
      .filter(({ key, effect }) => effect !== 'PreferNoSchedule' && !isPassing(key))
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

/** `tolerate` is the user's choice of taint keys. With it, no other is tolerated. */
export function chooseNodes(all: Node[], need: NodeNeed, tolerate?: string[]): NodeChoice {
  const sorted = all.toSorted((a, b) => nameOf(a).localeCompare(nameOf(b)));
  const fit = sorted.filter((node) => whyUnfit(node, need) === undefined);
  const isOpen = (node: Node): boolean => lastingTaints(node).length === 0 && !node.spec?.unschedulable;
  const mustTolerate = need.pods !== undefined && tolerate === undefined && !fit.some(isOpen);
  const tolerated = mustTolerate ? unique(fit.flatMap(lastingTaints)).sort() : [];
  // A pod that is bound to a node does not pass the scheduler.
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
