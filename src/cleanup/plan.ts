import { indexBy, present, unique } from '../base/lists.js';
import { isLeaving, type Fates } from '../inventory/fates.js';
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

/** Turns fates into work, each task with what has to come before it. */
export function tasksFor({ inventory, selection, retaggings, ...fates }: Fates): Task[] {
  const doomed = new Map(fates.doomed.map((resource) => [resource.id, resource]));
  const changes = retaggings.map((one) => ({
    ...one,
    key: `${one.action} ${one.resource.id}`,
    blockers: [],
    after: [],
  }));
  const stamps = changes.filter(({ action }) => action === 'stamp');
  // Deleting a gateway cuts its own link. Deleting an instance, or the group that it is in, cuts its volumes'.
  const stampsBefore = indexBy(stamps, ({ resource: { id, heldBy = [] }, origin }) =>
    unique(present([id, ...heldBy, origin?.kind === 'instance' && origin.id])),
  );
  const outsideAnyVpc = indexBy(doomed.values(), (resource) =>
    ['vpc', 'dhcp-options'].includes(resource.kind) || inventory.vpcIdsOf(resource).length > 0
      ? []
      : selection.ownersOf(resource),
  );

  const tasks = new Map<string, Task>(stamps.map((task) => [task.key, task]));
  for (const resource of doomed.values()) {
    const holders = inventory.holdersOf(resource).filter((r) => doomed.has(r.id) || isLeaving(inventory, r));
    const linked = [resource.id, ...(resource.neededBy ?? [])].flatMap((id) => stampsBefore.get(id) ?? []);
    // The VPC goes last, so that after a kill its tags still show whose the leftovers are and when they expire.
    const lastOf = resource.kind === 'vpc' ? selection.ownersOf(resource) : [];
    tasks.set(resource.id, {
      key: resource.id,
      action: resource.managed || resource.state === 'deleting' ? 'await' : 'delete',
      resource,
      blockers: [...holders.map(({ id }) => id), ...linked.map(({ key }) => key)],
      after: lastOf.flatMap((cluster) => outsideAnyVpc.get(cluster) ?? []).map(({ id }) => id),
    });
    for (const holder of holders.filter(({ id }) => !doomed.has(id))) {
      tasks.set(holder.id, { key: holder.id, action: 'await', resource: holder, blockers: [], after: [] });
    }
  }
  return [...tasks.values(), ...changes.filter(({ action }) => action === 'unmark')];
}
