import type { EventEmitter } from 'node:events';
import type { Aws } from '../aws/client.js';
import { AwsError } from '../aws/errors.js';
import { SECOND } from '../base/duration.js';
import { chunks, indexBy } from '../base/lists.js';
import { kindNamed } from '../inventory/kinds/index.js';
import { recoverable } from '../inventory/listing.js';
import type { Task } from './plan.js';
import { isLive, label, MOST_FILTER_VALUES, type Kind } from '../inventory/resource.js';
import { retag } from '../inventory/retagging.js';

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
const MOST_IN_A_BATCH = 25;

/** Says when each task's own blockers are done, and runs it. It knows nothing of any kind. */
export class Scheduler {
  private tasks = new Map<string, Task>();
  private readonly progress = new Map<string, Progress>();
  private fatal: Error | undefined;

  constructor(
    readonly aws: Aws,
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
    for (const [kind, tasks] of indexBy(ready, ({ resource }) => [kindNamed(resource.kind)])) {
      const together = tasks.filter(({ action }) => action === 'delete' && 'removeMany' in kind);
      const alone = tasks.filter((task) => !together.includes(task));
      for (const batch of [...chunks(together, MOST_IN_A_BATCH), ...chunks(alone, 1)])
        void this.run(kind, batch);
    }
  }

  /** Asks after the slow deletions. Returns whether one changed in a way that needs a new listing. */
  async poll(): Promise<boolean> {
    const awaited = this.open().filter((task) => this.isAwaited(task));
    const byKind = indexBy(awaited, ({ resource }) => [kindNamed(resource.kind)]);
    const polls = [...byKind].flatMap(([kind, tasks]) =>
      chunks(tasks, kind.lookups ? MOST_FILTER_VALUES : tasks.length).map((batch) =>
        this.pollBatch(kind, batch),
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

  private async run(kind: Kind, batch: Task[]): Promise<void> {
    for (const task of batch) this.record(task, 'running');
    let errorOf: (task: Task) => unknown;
    try {
      const errors = await this.perform(kind, batch);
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

  private async perform(kind: Kind, batch: Task[]): Promise<Map<string, Error> | undefined> {
    const resources = batch.map(({ resource }) => resource);
    for (const { action, resource, tags = {} } of batch) {
      if (action === 'stamp' || action === 'unmark') await retag(this.aws, { action, resource, tags });
      else if (kind.removeMany) return kind.removeMany(this.aws, resources);
      else await kind.remove?.(this.aws, resource, this.info);
    }
    return undefined;
  }

  private settle(kind: Kind, task: Task, thrown: unknown): void {
    const error = thrown === undefined ? undefined : recoverable(thrown);
    if (!error) {
      this.record(task, kind.slow && task.action === 'delete' ? 'begun' : 'done');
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

  private async pollBatch(kind: Kind, tasks: Task[]): Promise<boolean> {
    const filter = kind.lookups && { Name: kind.lookups.byId, Values: tasks.map(({ key }) => key) };
    const listed = await kind.list(this.aws, filter).catch(recoverable);
    if (listed instanceof AwsError) {
      // Nobody can see these go, so nothing can wait for it.
      if (listed.trouble === 'denied') for (const task of tasks) this.record(task, 'failed', listed);
      return false;
    }
    const live = new Map(listed.filter(isLive).map((resource) => [resource.id, resource]));
    for (const task of tasks) if (!live.has(task.key)) this.record(task, 'done');
    return tasks.some(({ key, resource }) => resource.managed && live.get(key)?.managed === false);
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
      this.info(`tagged ${resource.id} with ${keys}, so that it can be found once detached`);
    else if (action === 'unmark')
      this.info(`removed ${keys} from ${label(resource)}, which was only borrowed`);
    else this.info(`deleted ${resource.kind} ${label(resource)}`);
  }
}
