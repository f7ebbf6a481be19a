import { indexBy, present, unique } from '../base/lists.js';
import { kindOf } from '../inventory/kinds/index.js';
import { toDelete, type Decided } from '../ownership/decide.js';
import type { Graph } from '../ownership/graph.js';
import { keyOf, UNSUPPORTED, type Resource } from '../ownership/resource.js';
import { retaggingsOf, type Retagging } from '../ownership/retagging.js';

export interface Task {
  /** The same in every snapshot. */
  key: string;
  resource: Resource;
  /** `await` is for what is already being deleted, or can only be deleted by AWS. */
  action: 'delete' | 'await' | 'retag';
  retagging?: Retagging;
  /** Tasks that must succeed first. */
  blockers: string[];
  /** Tasks that should go first, but whose failure is no reason to stop. */
  after: string[];
}

/** Tasks, and an order among them that has no circle. */
class Order {
  readonly tasks = new Map<string, Task>();
  private readonly waiters = new Map<string, string[]>();

  add(action: Task['action'], resource: Resource, retagging?: Retagging): string {
    const key = present([retagging?.purpose, keyOf(resource)]).join(' ');
    this.tasks.set(key, { key, resource, action, retagging, blockers: [], after: [] });
    return key;
  }

  /** Has a resource wait for other tasks, but not for one that already waits for it. */
  wait(resource: Resource, field: 'blockers' | 'after', others: (Resource | string)[]): void {
    const task = this.tasks.get(keyOf(resource));
    if (!task || others.length === 0) return;
    const later = new Set([task.key]);
    for (const one of later) for (const waiter of this.waiters.get(one) ?? []) later.add(waiter);
    const keys = unique(others.map((one) => (typeof one === 'string' ? one : keyOf(one))));
    for (const other of keys.filter((one) => this.tasks.has(one) && !later.has(one))) {
      task[field].push(other);
      if (!this.waiters.get(other)?.push(task.key)) this.waiters.set(other, [task.key]);
    }
  }
}

/** What is to be deleted in AWS, without the parts that are not worth a line of their own. */
export function planned(decided: Decided): Resource[] {
  const doomed = new Set(toDelete(decided));
  const goesWithWhole = (one: Resource): boolean =>
    one.goesWithWhole === true && doomed.has(decided.claims.graph.wholeOf(one) as Resource);
  return [...doomed].filter((one) => !one.object && !goesWithWhole(one));
}

/** Turns decisions into work, each task with what has to come before it. An earlier rule beats a later one. */
export function tasksFor(decided: Decided): Task[] {
  const { graph } = decided.claims;
  const order = new Order();
  const doomed = planned(decided).filter(({ kind }) => kind !== UNSUPPORTED);
  for (const one of doomed) order.add(one.managed || one.state === 'deleting' ? 'await' : 'delete', one);
  waitForHolders(order, doomed, graph);
  leaveToMakers(order, doomed, graph);
  keepWitnesses(order, decided);
  stopControllersFirst(order, doomed, decided);
  unblockMakers(order, doomed, graph);
  return [...order.tasks.values()];
}

function waitForHolders(order: Order, doomed: Resource[], graph: Graph): void {
  const byHeld = indexBy(graph.resources, (one) => graph.find(one, one.holds));
  for (const resource of doomed) {
    const neighbours = resource.mapsPublicAddresses
      ? graph.vpcsOf(resource).flatMap((vpc) => graph.inside(vpc))
      : [];
    const holders = [
      ...(byHeld.get(resource) ?? []),
      ...graph.find(resource, resource.heldBy),
      ...graph.inside(resource),
      ...neighbours.filter(({ isPublic }) => isPublic),
    ];
    for (const holder of holders)
      if (holder.state === 'deleting' && !holder.goesWithWhole && !order.tasks.has(keyOf(holder)))
        order.add('await', holder);
    order.wait(resource, 'blockers', holders);
  }
}

/** A stack or a group deletes its own. What it leaves is deleted afterwards. */
function leaveToMakers(order: Order, doomed: Resource[], graph: Graph): void {
  for (const maker of doomed) {
    // CloudFormation would fail again at a bucket with objects, or at a role with a policy that it did not attach.
    const failed = graph.find(maker, maker.failure?.members);
    order.wait(
      maker,
      'blockers',
      failed.filter((member) => kindOf(member)?.inStack?.needsClearing),
    );
    for (const member of graph.find(maker, maker.members)) order.wait(member, 'blockers', [maker]);
  }
}

/** Nothing goes while it is all that shows whose another resource is. What cannot be tagged goes before it. */
function keepWitnesses(order: Order, decided: Decided): void {
  for (const retagging of retaggingsOf(decided)) {
    const { resource, purpose, add = {}, before, isNeeded } = retagging;
    const kind = kindOf(resource);
    const canBeTagged = kind?.tagging ?? (['retain', 'date'].includes(purpose) ? kind?.noting : undefined);
    const isDone = canBeTagged && (purpose !== 'stamp' || Object.keys(add).length > 0);
    // With no way to mark a retained member, that task fails and so holds its stack back.
    const key = isDone || isNeeded ? order.add('retag', resource, retagging) : undefined;
    for (const witness of before ? [before, ...decided.claims.graph.makersOf(before)] : [])
      if (key) order.wait(witness, 'blockers', [key]);
      else order.wait(witness, 'after', [resource]);
    // Deleting a gateway begins with cutting it off from its VPC, and a VPC that stays for want of the tag must work.
    for (const one of [resource, ...(before ? decided.claims.graph.inside(before) : [])])
      if (key && one.servesVpc) order.wait(one, 'blockers', [key]);
  }
}

const RUNS_CONTROLLERS = ['eks-node-group', 'eks-fargate-profile', 'auto-scaling-group'];
const NEVER_MADE_ANEW = [...RUNS_CONTROLLERS, 'stack', 'eks-cluster', 'network-interface', 'oidc-provider'];

/** Karpenter and the load balancer controller replace what is deleted, and a node drains through its network. */
function stopControllersFirst(order: Order, doomed: Resource[], { claims }: Decided): void {
  const placesOf = (resource: Resource): unknown[] => [
    ...claims.claimantsOf(resource),
    ...claims.belongsTo(resource),
    ...claims.graph.vpcIdsOf(resource),
  ];
  const inEks = new Set(
    doomed.flatMap((one) => (one.role === 'control-plane' ? claims.claimantsOf(one) : [])),
  );
  const groups = doomed.filter(
    (one) => RUNS_CONTROLLERS.includes(one.kind) && claims.claimantsOf(one).some((owner) => inEks.has(owner)),
  );
  const byPlace = indexBy(groups, placesOf);
  for (const resource of groups.length > 0
    ? doomed.filter(({ kind }) => !NEVER_MADE_ANEW.includes(kind))
    : [])
    order.wait(
      resource,
      'after',
      placesOf(resource).flatMap((place) => byPlace.get(place) ?? []),
    );
}

/**
 * A stack waits for what blocks its members. One with an EKS cluster waits only for what blocks that, since
 * the cluster goes first and takes minutes, in which the rest is cleared.
 */
function unblockMakers(order: Order, doomed: Resource[], graph: Graph): void {
  for (const [maker, members] of indexBy(doomed, (resource) => graph.makersOf(resource))) {
    const clusters = members.filter(({ role }) => role === 'control-plane');
    const tasks = present(
      (clusters.length > 0 ? clusters : members).map((one) => order.tasks.get(keyOf(one))),
    );
    order.wait(
      maker,
      'blockers',
      tasks.flatMap(({ blockers }) => blockers),
    );
    if (clusters.length > 0)
      order.wait(
        maker,
        'after',
        tasks.flatMap(({ after }) => after),
      );
  }
}
