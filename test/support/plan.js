import { tasksFor } from '../../src/cleanup/plan.js';
import { decideFates } from '../../src/inventory/fates.js';

export function makePlan(inventory, rules) {
  const fates = decideFates(inventory, rules);
  return { ...fates, tasks: tasksFor(fates) };
}
