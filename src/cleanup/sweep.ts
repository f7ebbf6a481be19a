import { MINUTE, SECOND } from '../base/duration.js';
import { Interruption, messageOf } from '../base/errors.js';
import { count, indexBy, unique } from '../base/lists.js';
import { pending, waitFor } from '../base/wait.js';
import type { Step } from '../report/events.js';
import type { Staying, Task } from './plan.js';
import type { Resource } from './resource.js';
import { Scheduler } from './scheduler.js';
import type { Survey, Surveyor } from './surveyor.js';

export interface Swept {
  /** The last listing. */
  survey: Survey;
  deleted: Resource[];
  remaining: Staying[];
  /** Why the result is not known to be complete. */
  problems: string[];
}

/** A dying controller can still create things, so even a busy sweep lists again this often. */
const LIST_AGAIN_AFTER = 30 * SECOND;
const LISTINGS_WHILE_UNSTEADY = 3;

/**
 * Works through `first`, and lists again until a listing leaves nothing that can be done.
 * `vet` sees each later listing before anything in it is touched, and may throw.
 */
export async function sweep(
  surveyor: Surveyor,
  first: Survey,
  step: Step,
  vet: (survey: Survey) => void,
): Promise<Swept> {
  const scheduler = new Scheduler(surveyor.aws, step.info);
  const everDoomed = new Map<string, Resource>();
  const problems: string[] = [];
  let survey = first;
  let unsteadyListings = 0;
  let wasHurried = false;

  try {
    for (;;) {
      for (const resource of survey.doomed) everDoomed.set(resource.id, resource);
      scheduler.load(survey.tasks, survey.startedAt);
      const hasWork = scheduler.hopeful().length > 0;
      if (hasWork) {
        await work(scheduler, first.startedAt, step);
      } else {
        // The first listing was made while controllers could still run, and so is no final check.
        // Nor is one during which work ended.
        const isSettled = survey !== first && scheduler.open().length === survey.tasks.length;
        const mayPass = survey.failures.some(
          ({ trouble }) => trouble === 'throttled' || trouble === 'transient',
        );
        const skippedKinds = wasHurried && survey.failures.some(({ trouble }) => trouble === 'timeout');
        if (isSettled && !skippedKinds && !(mayPass && ++unsteadyListings < LISTINGS_WHILE_UNSTEADY)) break;
      }
      wasHurried = hasWork;
      const next = await surveyor.survey({ hurried: wasHurried, isDeleted: scheduler.isDone });
      vet(next);
      survey = next;
    }
  } catch (error) {
    const wasInterrupted = error instanceof Interruption || step.signal.aborted;
    problems.push(
      wasInterrupted ? `${messageOf(step.signal.reason)} before a final check` : messageOf(error),
    );
  }

  const doomedIds = new Set(survey.doomed.map(({ id }) => id));
  const unfinished = scheduler.open().filter(({ action, key }) => action === 'unmark' || doomedIds.has(key));
  const failedStamps = scheduler.open().filter(({ action }) => action === 'stamp');
  const isListed = (id: string): boolean => survey.inventory.find([id]).length > 0;
  return {
    survey,
    deleted: [...everDoomed.values()].filter(({ id }) => scheduler.isDone(id) || !isListed(id)),
    remaining: [
      ...survey.stuck,
      ...unfinished.map((task) => ({ resource: task.resource, why: scheduler.explain(task) })),
    ],
    problems: unique([
      ...problems,
      ...survey.failures.map(({ message }) => message),
      ...failedStamps.map((task) => `${task.resource.id} ${scheduler.explain(task)}`),
    ]),
  };
}

/** Drives the scheduler until it is time for a new listing. */
async function work(scheduler: Scheduler, sweepStartedAt: number, step: Step): Promise<void> {
  const startedAt = Date.now();
  const hasInstances = (tasks: Task[]): boolean => tasks.some(({ resource }) => resource.kind === 'instance');
  const hadInstances = hasInstances(scheduler.hopeful());
  let polledAt = startedAt;
  let poll: Promise<void> | undefined;
  let outcome: { isStale?: boolean; error?: Error } = {};

  await waitFor(
    'AWS',
    () => {
      if (outcome.error) throw outcome.error;
      // Most deletions end within two minutes, and are noticed at once. Slower ones are asked after less often.
      const pollEvery = Date.now() - sweepStartedAt < 2 * MINUTE ? SECOND : 5 * SECOND;
      if (!poll && Date.now() - polledAt >= pollEvery) {
        polledAt = Date.now();
        // Not awaited, so that a slow answer holds up no deletion.
        poll = scheduler
          .poll()
          .then((isStale) => void (outcome = { isStale }))
          .catch((error: unknown) => void (outcome = { error: error as Error }))
          .finally(() => {
            poll = undefined;
            scheduler.changes.emit('change');
          });
      }
      scheduler.advance();
      const left = scheduler.hopeful();
      // With the last instance the cloud controller has stopped, and all that it made can be seen.
      const controllersStopped = hadInstances && !hasInstances(left);
      const isDue = outcome.isStale === true || Date.now() - startedAt > LIST_AGAIN_AFTER;
      return left.length === 0 || controllersStopped || isDue ? undefined : pending(tally(left));
    },
    step,
    { intervalMs: 100, changes: scheduler.changes },
  );
}

/** "2 subnets, 1 vpc" */
function tally(tasks: Task[]): string {
  const byKind = indexBy(tasks, ({ resource }) => [resource.kind]);
  return `${[...byKind].map(([kind, group]) => count(group.length, kind)).join(', ')} to go`;
}
