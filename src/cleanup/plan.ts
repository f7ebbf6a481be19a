import { indexBy, present, unique } from '../base/lists.js';
import { isLeaving, type Fates } from '../inventory/fates.js';
import { kindOf } from '../inventory/kinds/index.js';
import { isEksCluster, type Resource } from '../inventory/resource.js';
import type { Retagging } from '../inventory/retagging.js';

export interface Task extends Omit<Retagging, 'action'> {
  /** The resource's id, with the action in front for the two that only change tags. */
  key: string;
  /** `await` is for what is already being deleted, or can only be deleted by AWS. */
  action: 'delete' | 'await' | Retagging['action'];
  /** Tasks that must succeed first. */
  blockers: string[];
  /** Tasks that should go first, but whose failure is no reason to stop. */
  after: string[];
}

/** Tasks, and an order among them that has no circle. */
class Order {
  readonly tasks = new Map<string, Task>();
  private readonly waiters = new Map<string, string[]>();

  add(action: Task['action'], key: string, fields: Omit<Retagging, 'action'>): void {
    this.tasks.set(key, { ...fields, action, key, blockers: [], after: [] });
  }

  /** Has one task wait for others, but not for one that already waits for it. */
  wait(key: string, field: 'blockers' | 'after', others: string[]): void {
    const task = this.tasks.get(key);
    if (!task || others.length === 0) return;
    const later = new Set([key]);
    for (const one of later) for (const waiter of this.waiters.get(one) ?? []) later.add(waiter);
    for (const other of unique(others).filter((one) => this.tasks.has(one) && !later.has(one))) {
      task[field].push(other);
      if (!this.waiters.get(other)?.push(key)) this.waiters.set(other, [key]);
    }
  }
}

const idsOf = (resources: Resource[] = []): string[] => resources.map(({ id }) => id);

/** Turns fates into work, each task with what has to come before it. An earlier rule beats a later one. */
export function tasksFor(fates: Fates): Task[] {
  const { inventory, retaggings, doomed } = fates;
  const order = new Order();
  const change = (action: Retagging['action']): void => {
    for (const one of retaggings)
      if (one.action === action) order.add(action, `${action} ${one.resource.id}`, one);
  };
  change('stamp');
  for (const resource of doomed)
    order.add(resource.managed || resource.state === 'deleting' ? 'await' : 'delete', resource.id, {
      resource,
    });
  for (const resource of doomed) {
    const holders = inventory.holdersOf(resource);
    for (const holder of holders)
      if (!order.tasks.has(holder.id) && isLeaving(inventory, holder))
        order.add('await', holder.id, { resource: holder });
    order.wait(resource.id, 'blockers', idsOf(holders));
  }
  for (const rule of [keepLinks, leaveToMakers, stopControllersFirst, unblockMakers, leaveVpcsLast])
    rule(order, fates);
  change('unmark');
  return [...order.tasks.values()];
}

/** Nothing goes while it is all that shows something else to be ours. */
function keepLinks(order: Order, { inventory, selection, retaggings, doomed }: Fates): void {
  const stamps = retaggings.filter(({ action }) => action === 'stamp');
  // Deleting a gateway cuts its own link. Deleting an instance, or the group that it is in, cuts its volumes'.
  const stampsBefore = indexBy(stamps, ({ resource: { id, heldBy = [] }, origin }) =>
    unique(
      present([id, ...heldBy, origin && ['instance', 'eks-cluster'].includes(origin.kind) && origin.id]),
    ),
  );
  for (const { id, neededBy = [] } of doomed) {
    const linked = [id, ...neededBy].flatMap((one) => stampsBefore.get(one) ?? []);
    order.wait(
      id,
      'blockers',
      linked.map(({ resource }) => `stamp ${resource.id}`),
    );
  }
  // What cannot be tagged goes first.
  for (const resource of doomed.filter((one) => !one.managed && !kindOf(one)?.tagging)) {
    const verdict = selection.verdicts.get(resource.id);
    if (verdict?.fate !== 'selected' || !verdict.through || inventory.makersOf(resource).length > 0) continue;
    const issuers =
      resource.kind === 'oidc-provider' ? doomed.filter(({ needs }) => needs?.includes(resource.id)) : [];
    for (const anchor of [...issuers, ...(verdict.isByAlias ? [verdict.through] : [])])
      order.wait(anchor.id, 'after', [resource.id]);
  }
}

/** A stack or a node group deletes its own. What it leaves is deleted afterwards. */
function leaveToMakers(order: Order, { inventory, doomed }: Fates): void {
  for (const maker of doomed) {
    const failed = inventory.find(maker.failure?.members);
    // CloudFormation would fail again at a bucket with objects, or at a role with a policy that it did not attach.
    const cleared = failed.filter((member) => kindOf(member)?.inStack?.needsClearing);
    order.wait(maker.id, 'blockers', idsOf(cleared));
    for (const { id } of inventory.find(maker.members)) order.wait(id, 'blockers', [maker.id]);
  }
}

const RUNS_CONTROLLERS = ['eks-node-group', 'eks-fargate-profile', 'auto-scaling-group'];
const NEVER_MADE_ANEW = [...RUNS_CONTROLLERS, 'stack', 'eks-cluster', 'network-interface', 'oidc-provider'];

/** Karpenter and the load balancer controller replace what is deleted, and a node drains through its network. */
function stopControllersFirst(order: Order, { inventory, selection, doomed }: Fates): void {
  const ownersOf = (resource: Resource): string[] => {
    const verdict = selection.verdicts.get(resource.id);
    return present([resource, verdict?.fate === 'selected' && verdict.through]).flatMap(selection.ownersOf);
  };
  const inEks = new Set(doomed.filter(isEksCluster).flatMap(selection.ownersOf));
  const groups = doomed.filter(
    (one) => RUNS_CONTROLLERS.includes(one.kind) && ownersOf(one).some((owner) => inEks.has(owner)),
  );
  if (groups.length === 0) return;
  const byOwner = indexBy(groups, ownersOf);
  const byVpc = indexBy(groups, (group) => inventory.vpcIdsOf(group));
  for (const resource of doomed.filter(({ kind }) => !NEVER_MADE_ANEW.includes(kind))) {
    const first = [
      ...ownersOf(resource).flatMap((owner) => byOwner.get(owner) ?? []),
      ...inventory.vpcIdsOf(resource).flatMap((id) => byVpc.get(id) ?? []),
    ];
    order.wait(resource.id, 'after', idsOf(first));
  }
}

/**
 * A stack waits for what blocks its members. One with an EKS cluster waits only for what blocks that, since
 * the cluster goes first and takes minutes, in which the rest is cleared.
 */
function unblockMakers(order: Order, { inventory, doomed }: Fates): void {
  const membersOf = indexBy(doomed, (resource) => idsOf(inventory.makersOf(resource)));
  for (const [maker, members] of membersOf) {
    const clusters = members.filter(isEksCluster);
    const tasks = present((clusters.length > 0 ? clusters : members).map(({ id }) => order.tasks.get(id)));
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

/** After a kill, a VPC's tags still show whose the leftovers are and when they expire. */
function leaveVpcsLast(order: Order, { inventory, selection, doomed }: Fates): void {
  const outside = indexBy(doomed, (resource) =>
    ['vpc', 'dhcp-options'].includes(resource.kind) || inventory.vpcIdsOf(resource).length > 0
      ? []
      : selection.ownersOf(resource),
  );
  for (const vpc of doomed.filter(({ kind }) => kind === 'vpc'))
    order.wait(
      vpc.id,
      'after',
      selection.ownersOf(vpc).flatMap((owner) => idsOf(outside.get(owner))),
    );
}
