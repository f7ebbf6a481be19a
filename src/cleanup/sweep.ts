import { EventEmitter } from 'node:events';
import { MINUTE, SECOND } from '../base/duration.js';
import { Interruption, messageOf } from '../base/errors.js';
import { count, indexBy, unique } from '../base/lists.js';
import { pending, waitFor } from '../base/wait.js';
import type { Step } from '../report/events.js';
import type { Staying } from '../inventory/fates.js';
import type { Resource } from '../inventory/resource.js';
import { keyOf, Scheduler, tasksIn, type Task } from './scheduler.js';
import type { Scan, Scanner } from '../inventory/scanner.js';

export interface Swept {
  /** The last listing. */
  scan: Scan;
  /** For each region. */
  regions: { deleted: Resource[]; remaining: Staying[] }[];
  /** Why the result is not known to be complete. */
  problems: string[];
}

/** A dying controller can still create things, so even a busy sweep lists again this often. */
const LIST_AGAIN_AFTER = 30 * SECOND;
const LISTINGS_WHILE_UNSTEADY = 3;
/** A wave that starts this soon after a listing needs no check of its own. */
const FRESH_FOR = 200;

/**
 * Works through `first`, and lists again until a listing leaves nothing that can be done. `check` sees each
 * later listing before anything in it is touched. It may throw, or return a newer one.
 */
export async function sweep(
  scanner: Scanner,
  first: Scan,
  step: Step,
  check: (scan: Scan, again: () => Promise<Scan>) => Promise<Scan>,
): Promise<Swept> {
  const changes = new EventEmitter();
  const scheduler = new Scheduler(step.info, changes);
  const everDoomed = first.regions.map(() => new Map<string, Resource>());
  const isDeleted = (id: string, region: string): boolean =>
    scheduler.isDone(id) || scheduler.isDone(`${region} ${id}`);
  const hasWork = (): boolean => scheduler.feasible().length > 0;
  const problems: string[] = [];
  let scan = first;
  let options = { hurried: false, isInterim: false, isDeleted };
  let unsteadyListings = 0;

  try {
    for (;;) {
      const tasks = tasksIn(scan.regions);
      scheduler.load(tasks, scan.startedAt);
      for (const [i, { doomed }] of scan.regions.entries())
        for (const resource of doomed) everDoomed[i]?.set(resource.id, resource);
      const hurried = hasWork();
      if (hurried) {
        await work(scheduler, scanner, { changes, sweepStartedAt: first.startedAt }, step);
      } else {
        // The first listing was made while controllers could still run, and so is no final check.
        // Nor is one during which work ended.
        const isSettled = scan !== first && !options.isInterim && scheduler.open().length === tasks.length;
        const mayPass = scan.failures.some(
          ({ trouble }) => trouble === 'throttled' || trouble === 'transient',
        );
        const skippedKinds = options.hurried && scan.failures.some(({ trouble }) => trouble === 'timeout');
        if (isSettled && !skippedKinds && !(mayPass && ++unsteadyListings < LISTINGS_WHILE_UNSTEADY)) break;
      }
      // Once the controllers have stopped, they make nothing more of the other kinds either.
      if (!hasInstances(scheduler.feasible())) void scanner.searchUnsupported();
      options = { hurried, isInterim: hasWork(), isDeleted };
      const again = (): Promise<Scan> => scanner.scan(options);
      scan = await check(await again(), again);
    }
    scan = await scanner.withUnsupported();
  } catch (error) {
    const wasInterrupted = error instanceof Interruption || step.signal.aborted;
    problems.push(
      wasInterrupted ? `${messageOf(step.signal.reason)} before a final check` : messageOf(error),
    );
  }

  const regions = scan.regions.map(({ aws, doomed, stuck, inventory }, i) => {
    const open = scheduler.open().filter((task) => task.aws === aws);
    const doomedIds = new Set(doomed.map(({ id }) => id));
    const explained = (task: Task): Staying => ({ resource: task.resource, why: scheduler.explain(task) });
    for (const { resource, why } of open.filter(({ action }) => action === 'stamp').map(explained))
      problems.push(`${resource.id} ${why}`);
    // The search among the other kinds can lead to an owner that no listing of the sweep had taken.
    const late = doomed.filter(({ id }) => !everDoomed[i]?.has(id));
    return {
      deleted: [...(everDoomed[i]?.values() ?? [])].filter((resource) => {
        const [{ id }, key] = [resource, keyOf(resource, aws.region)];
        return (
          scheduler.isDone(key) ||
          (scheduler.hasBegun(key) ? !doomedIds.has(id) : inventory.find([id]).length === 0)
        );
      }),
      remaining: [
        ...stuck,
        ...open
          .filter(
            ({ action, resource }) =>
              action === 'unmark' || (action !== 'stamp' && doomedIds.has(resource.id)),
          )
          .map(explained),
        ...late.map((resource) => ({ resource, why: 'was found only at the end' })),
      ],
    };
  });
  return {
    scan,
    regions,
    problems: unique([...problems, ...scan.failures.map(({ message }) => message), ...scan.needs]),
  };
}

const hasInstances = (tasks: Task[]): boolean => tasks.some(({ resource }) => resource.kind === 'instance');

/** Drives the scheduler, wave by wave, until it is time for a new listing. */
async function work(
  scheduler: Scheduler,
  scanner: Scanner,
  { changes, sweepStartedAt }: { changes: EventEmitter; sweepStartedAt: number },
  step: Step,
): Promise<void> {
  const startedAt = Date.now();
  const hadInstances = hasInstances(scheduler.feasible());
  const state: { isStale?: boolean; error?: Error; isOver?: boolean } = {};
  const [polls, waves] = [startedAt, 0].map((at) => ({ at, isBusy: false })) as [Activity, Activity];

  // Not awaited, so that a slow answer holds up nothing else.
  const begin = (activity: Activity, findsStale: () => Promise<boolean>): void => {
    Object.assign(activity, { at: Date.now(), isBusy: true });
    findsStale()
      .then((isStale) => (state.isStale ||= isStale))
      .catch((error: unknown) => (state.error = error as Error))
      .finally(() => {
        activity.isBusy = false;
        changes.emit('change');
      });
  };
  const isDue = ({ at, isBusy }: Activity, every: number): boolean => !isBusy && Date.now() - at >= every;

  const check = (): unknown => {
    if (state.error) throw state.error;
    const left = scheduler.feasible();
    // With the last instance the cloud controller has stopped, and all that it made can be seen.
    const controllersStopped = hadInstances && !hasInstances(left);
    if (left.length === 0 || controllersStopped || state.isStale || Date.now() - startedAt > LIST_AGAIN_AFTER)
      return undefined;

    // Most deletions end within two minutes, and are noticed at once. Slower ones are asked after less often.
    const slowEvery = Math.min(5 * SECOND, Math.max(2 * SECOND, left.length * 20));
    if (isDue(polls, Date.now() - sweepStartedAt < 2 * MINUTE ? SECOND : slowEvery))
      begin(polls, () => scheduler.poll());
    // The more there is to do, the more of it shares one check.
    const ready = isDue(waves, left.length) ? scheduler.ready() : [];
    const isFirst = waves.at === 0 && Date.now() - Math.min(startedAt, scanner.settledAt) < FRESH_FOR;
    if (ready.length > 0)
      begin(waves, async () => {
        const isOutdated = !isFirst && (await scanner.isOutdated(ready.map(({ resource }) => resource)));
        if (!isOutdated && !state.isOver) scheduler.start(ready);
        return isOutdated;
      });
    return pending(tally(left));
  };
  await waitFor('AWS', check, step, { intervalMs: 50, changes }).finally(() => (state.isOver = true));
}

interface Activity {
  /** When it last began. */
  at: number;
  isBusy: boolean;
}

/** "2 subnets, 1 vpc" */
function tally(tasks: Task[]): string {
  const byKind = indexBy(tasks, ({ resource }) => [resource.kind]);
  return `${[...byKind].map(([kind, group]) => count(group.length, kind)).join(', ')} to go`;
}
