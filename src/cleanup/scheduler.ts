import type { EventEmitter } from 'node:events';
import type { Aws } from '../aws/client.js';
import { AwsError, recoverable, unlessGone } from '../aws/errors.js';
import { SECOND } from '../base/duration.js';
import { chunks, indexBy, present, unique } from '../base/lists.js';
import { isGlobal, kindNamed } from '../inventory/kinds/index.js';
import { isLive, label, MOST_FILTER_VALUES, type Kind, type Resource } from '../inventory/resource.js';
import { retag } from '../inventory/retagging.js';
import type { RegionScan } from '../inventory/scanner.js';
import { tasksFor, type Task as PlannedTask } from './plan.js';

/** A task whose keys are unique in the account. */
export interface Task extends PlannedTask {
  aws: Aws;
}

export const keyOf = (resource: Resource, region: string, key = resource.id): string =>
  isGlobal(resource) ? key : `${region} ${key}`;

/** The work of all regions. A global resource is in each one's plan, and waits for what any of them has it wait for. */
export function tasksIn(regions: RegionScan[]): Task[] {
  const all = new Map<string, Task>();
  for (const scan of regions) {
    const tasks = tasksFor(scan);
    const keys = new Map(tasks.map(({ key, resource }) => [key, keyOf(resource, scan.aws.region, key)]));
    for (const task of tasks) {
      const key = keys.get(task.key) ?? '';
      const same = all.get(key);
      const joined = (field: 'blockers' | 'after'): string[] =>
        unique([...(same?.[field] ?? []), ...task[field].map((other) => keys.get(other) ?? '')]);
      all.set(key, {
        ...task,
        aws: scan.aws,
        ...same,
        key,
        blockers: joined('blockers'),
        after: joined('after'),
      });
    }
  }
  return [...all.values()];
}

/** Tasks that one client can do for one kind. */
const batchesOf = (tasks: Task[]): [Kind, Aws, Task[]][] =>
  [...indexBy(tasks, ({ aws }) => [aws])].flatMap(([aws, own]) =>
    [...indexBy(own, ({ resource }) => [kindNamed(resource.kind)])].map(
      ([kind, batch]): [Kind, Aws, Task[]] => [kind, aws, batch],
    ),
  );

interface Progress {
  /** `begun`: AWS accepted a slow deletion. `resting`: it was refused, and will be tried again. */
  state: 'running' | 'begun' | 'done' | 'resting' | 'failed';
  at: number;
  tries: number;
  error?: AwsError;
}

const LONGEST_REST = 5 * SECOND;
/** For a refusal with a code that says nothing of whether it will pass. */
const TRIES_WHEN_REFUSED = 3;
/** For a deletion that AWS accepts and later gives up, as a stack's. */
const TRIES_WHEN_GIVEN_UP = 3;
const MOST_IN_A_BATCH = 25;

/** Says when each task's own blockers are done, and runs it. It knows nothing of any kind. */
export class Scheduler {
  private tasks = new Map<string, Task>();
  private readonly progress = new Map<string, Progress>();
  /** How often AWS has accepted each slow deletion. */
  private readonly accepted = new Map<string, number>();
  private fatal: Error | undefined;

  constructor(
    private readonly info: (text: string) => void,
    /** Gets `change` whenever a task moves on. */
    private readonly changes: EventEmitter,
  ) {}

  /** Replaces the work with that of a newer listing. */
  load(tasks: Task[], listedAt: number): void {
    this.tasks = new Map(tasks.map((task) => [task.key, task]));
    for (const [key, progress] of this.progress) {
      const task = this.tasks.get(key);
      const wasFinished = ['done', 'begun'].includes(progress.state) && progress.at <= listedAt;
      if (!task || !wasFinished) continue;
      // Still listed afterwards: AWS is catching up, or something has made it anew.
      if (task.action === 'await') this.progress.delete(key);
      else this.progress.set(key, { ...progress, state: 'resting' });
    }
    for (const task of tasks.filter(({ resource, action }) => resource.failure && action === 'delete')) {
      const isIdle = (this.progress.get(task.key)?.state ?? 'resting') === 'resting';
      if (isIdle && (this.accepted.get(task.key) ?? 0) >= TRIES_WHEN_GIVEN_UP) this.record(task, 'failed');
    }
  }

  isDone = (key: string): boolean => this.progress.get(key)?.state === 'done';

  hasBegun = (key: string): boolean => this.progress.get(key)?.state === 'begun';

  /** Tasks that are not done. */
  open(): Task[] {
    return [...this.tasks.values()].filter(({ key }) => !this.isDone(key));
  }

  /** Open tasks that have not failed, and wait for none that has. */
  feasible(): Task[] {
    const blocked = new Set(
      [...this.progress].filter(([, { state }]) => state === 'failed').map(([key]) => key),
    );
    const open = this.open();
    const waitingFor = indexBy(open, ({ blockers }) => blockers);
    for (const key of blocked) {
      if (this.tasks.has(key)) for (const task of waitingFor.get(key) ?? []) blocked.add(task.key);
    }
    return open.filter(({ key }) => !blocked.has(key));
  }

  /** The tasks that nothing holds back. It throws once a call has shown that no other can succeed. */
  ready(): Task[] {
    if (this.fatal) throw this.fatal;
    const feasible = this.feasible();
    const feasibleKeys = new Set(feasible.map(({ key }) => key));
    return feasible.filter(
      (task) =>
        this.isDue(task) &&
        !task.blockers.some(this.stillBlocks) &&
        !task.after.some((key) => feasibleKeys.has(key)),
    );
  }

  start(ready: Task[]): void {
    if (this.fatal) return;
    for (const [kind, aws, tasks] of batchesOf(ready)) {
      const together = tasks.filter(({ action }) => action === 'delete' && 'removeMany' in kind);
      const alone = tasks.filter((task) => !together.includes(task));
      for (const batch of [...chunks(together, MOST_IN_A_BATCH), ...chunks(alone, 1)])
        void this.run(kind, aws, batch);
    }
  }

  /** Asks after the slow deletions. Returns whether one changed in a way that needs a new listing. */
  async poll(): Promise<boolean> {
    const awaited = this.open().filter((task) => this.isAwaited(task));
    const polls = batchesOf(awaited).flatMap(([kind, aws, tasks]) =>
      chunks(tasks, kind.lookups ? MOST_FILTER_VALUES : tasks.length).map((batch) =>
        this.pollBatch(kind, aws, batch),
      ),
    );
    return (await Promise.all(polls)).includes(true);
  }

  /** Why an open task is not done, as the end of a sentence about its resource. */
  explain(task: Task): string {
    const { error } = this.progress.get(task.key) ?? {};
    const holders = task.blockers.filter(this.stillBlocks).flatMap((key) => this.tasks.get(key) ?? []);
    // An interface explains more than the subnet that it holds, so the deepest holder is named.
    const deepest = holders.find(({ blockers }) => !blockers.some(this.stillBlocks)) ?? holders[0];
    if (deepest?.action === 'stamp') return `waits for ${deepest.resource.id} to be tagged`;
    if (deepest) return `is held by ${label(deepest.resource)}`;
    if (error) return `could not be ${task.tags ? 'retagged' : 'deleted'}: ${error.message}`;
    if (task.resource.failure && !this.isAwaited(task))
      return `could not be deleted: ${task.resource.failure.why}`;
    if (task.resource.managed) return 'belongs to an AWS service, and goes only when its owner does';
    return this.isAwaited(task) ? 'is still being deleted' : 'has not been deleted yet';
  }

  private isAwaited({ key, action }: Task): boolean {
    return action === 'await' || this.progress.get(key)?.state === 'begun';
  }

  private isDue({ key, action }: Task): boolean {
    const progress = this.progress.get(key);
    if (action === 'await') return false;
    if (progress?.state !== 'resting') return progress === undefined;
    return Date.now() >= progress.at + Math.min(LONGEST_REST, 250 * 2 ** progress.tries);
  }

  private readonly stillBlocks = (key: string): boolean => {
    const task = this.tasks.get(key);
    if (!task || this.isDone(key)) return false;
    return !(kindNamed(task.resource.kind).releasesEarly && this.isAwaited(task));
  };

  private async run(kind: Kind, aws: Aws, batch: Task[]): Promise<void> {
    for (const task of batch) this.record(task, 'running');
    let errorOf: (task: Task) => unknown;
    try {
      const errors = await this.perform(kind, aws, batch);
      errorOf = ({ resource }) => errors?.get(resource.id);
    } catch (error) {
      errorOf = () => error;
    }
    try {
      for (const task of batch) this.settle(kind, task, errorOf(task));
    } catch (error) {
      this.fatal ??= error as Error;
    }
    this.changes.emit('change');
  }

  private async perform(kind: Kind, aws: Aws, batch: Task[]): Promise<Map<string, Error> | undefined> {
    const resources = batch.map(({ resource }) => resource);
    for (const { action, resource, tags = {} } of batch) {
      if (action === 'stamp' || action === 'unmark') await retag(aws, { action, resource, tags });
      else if (kind.removeMany) return kind.removeMany(aws, resources);
      else await kind.remove?.(aws, resource, this.info);
    }
    return undefined;
  }

  private settle(kind: Kind, task: Task, thrown: unknown): void {
    const error = thrown === undefined ? undefined : recoverable(thrown);
    if (!error) {
      this.record(task, kind.slow && task.action === 'delete' ? 'begun' : 'done');
      this.accepted.set(task.key, (this.accepted.get(task.key) ?? 0) + 1);
    } else if (error.trouble === 'gone') {
      this.record(task, 'done');
    } else {
      const tries = this.progress.get(task.key)?.tries ?? 0;
      const isFinal =
        ['denied', 'timeout'].includes(error.trouble) ||
        (error.trouble === 'refused' && tries >= TRIES_WHEN_REFUSED);
      this.record(task, isFinal ? 'failed' : 'resting', error);
    }
  }

  private async pollBatch(kind: Kind, aws: Aws, tasks: Task[]): Promise<boolean> {
    const ids = tasks.map(({ resource }) => resource.id);
    const list = async (): Promise<Resource[]> =>
      kind.list?.(aws, kind.lookups && { Name: kind.lookups.byId, Values: ids }) ??
      present(await Promise.all(ids.map((id) => unlessGone(Promise.resolve(kind.read?.(aws, id))))));
    const listed = await list().catch(recoverable);
    if (listed instanceof AwsError) {
      // Nobody can see these go, so nothing can wait for it.
      if (listed.trouble === 'denied') for (const task of tasks) this.record(task, 'failed', listed);
      return false;
    }
    const live = new Map(listed.filter(isLive).map((resource) => [resource.id, resource]));
    for (const task of tasks) if (!live.has(task.resource.id)) this.record(task, 'done');
    return tasks.some(({ resource: { id, managed, members, kind: name } }) => {
      const now = live.get(id);
      // With a stack, a node group or a cluster, much else has gone.
      if (!now) return members !== undefined || name === 'eks-cluster';
      return (
        (managed === true && now.managed === false) || (now.failure !== undefined && now.state === 'present')
      );
    });
  }

  private record(
    { key, action, resource, tags = {} }: Task,
    state: Progress['state'],
    error?: AwsError,
  ): void {
    const before = this.progress.get(key);
    const tries = (before?.tries ?? 0) + Number(state === 'running');
    this.progress.set(key, {
      state,
      at: Date.now(),
      tries,
      error: state === 'running' ? before?.error : error,
    });
    if (state !== 'done') return;
    const keys = Object.keys(tags).join(', ');
    if (action === 'stamp')
      this.info(`tagged ${resource.id} with ${keys}, so that a later cleanup can find it`);
    else if (action === 'unmark')
      this.info(`removed ${keys} from ${label(resource)}, which was only borrowed`);
    else this.info(`deleted ${resource.kind} ${label(resource)}`);
  }
}
