// The controllers that would make anew what a cleanup deletes. ownership/ decides on their objects as on any resource.
import { MINUTE } from '../base/duration.js';
import { messageOf } from '../base/errors.js';
import { present } from '../base/lists.js';
import { withDeadline } from '../base/wait.js';
import type { Controllers, ManagedObject } from '../cluster/controllers.js';
import type { Kube } from '../kube/client.js';
import { toDelete, type Decided, type Decision } from '../ownership/decide.js';
import { nameOf } from '../ownership/owners.js';
import type { Resource } from '../ownership/resource.js';
import { asksFor, type Selector } from '../ownership/selector.js';
import type { Step } from '../report/events.js';

export interface ManagementClients {
  provisioners: Controllers[];
  /** Opens the cluster that holds the Cluster objects, if it lives on. */
  openManagement?: () => Promise<Kube>;
  /** Opens the cluster that holds that one's own Cluster object, and may hold others. */
  openHolder?: () => Promise<Kube>;
  /** The last chance to ask the selected clusters, once the plan is confirmed. A dry run does not call it. */
  beforeStop?: (isSelected: (cluster: string) => boolean, step: Step) => Promise<unknown>;
}

export interface Intention {
  action: 'delete' | 'pause';
  resource: Resource;
  managed: ManagedObject;
}

type Handle = ManagedObject & { key: string };

/** What has blocked the sweep blocks a cluster's own controllers too, so its objects are not waited for long. */
const PATIENCE_WHEN_STUCK = MINUTE;

export class Management {
  readonly problems: string[] = [];
  /** Each gives one provisioner's objects in one management cluster. */
  readonly readers: (() => Promise<Resource[]>)[];
  private readonly done = new Map<string, Intention['action']>();
  private readonly leaving: ManagedObject[] = [];
  private stoppedLocally: Set<string> | undefined;

  constructor(
    private readonly clients: ManagementClients,
    private readonly setting: { account: string; selector: Selector; timeoutMs: number },
    private readonly step: Step,
  ) {
    this.readers = present([clients.openManagement, clients.openHolder]).flatMap((open, i) => {
      let kube: Promise<Kube> | undefined;
      return clients.provisioners.map((provisioner) => {
        // One that has failed is not asked again, since each try would wait for it.
        let failure: Promise<never> | undefined;
        const read = async (): Promise<Resource[]> => {
          const management = (await (kube ??= open())).with({ signal: step.signal });
          const objects = await provisioner.objectsIn(management, setting.account);
          return objects.map((one) => ({
            ...one.resource,
            details: { ...one, key: `${i} ${one.resource.id}` },
          }));
        };
        return () => failure ?? read().catch((error: unknown) => (failure = Promise.reject(error as Error)));
      });
    });
  }

  /** What has yet to be done to the objects. A cluster that loses part of itself is paused, or it would make that anew. */
  intentionsOf(decided: Decided): Intention[] {
    const { claims } = decided;
    const losing = new Set(toDelete(decided).flatMap((one) => claims.claimantsOf(one)));
    return objectsOf(decided).flatMap(([resource, decision]): Intention[] => {
      const managed = resource.details as Handle;
      const isHeld =
        decision.outcome === 'leak' &&
        (decision.veto === 'in use' ||
          (decision.veto === 'gap' && claims.claimantsOf(resource).some((one) => losing.has(one))));
      const action = decision.outcome === 'delete' ? 'delete' : isHeld ? 'pause' : undefined;
      return action && ![action, 'delete'].includes(this.done.get(managed.key) ?? '')
        ? [{ action, resource, managed }]
        : [];
    });
  }

  /** The objects that stay although the selector reaches them, each with a sentence that says why. */
  leftIn(decided: Decided): { isLeak: boolean; why: string }[] {
    return objectsOf(decided).flatMap(([resource, decision]) => {
      const { key, path } = resource.details as Handle;
      if (decision.outcome === 'delete' || decision.veto === 'kept' || this.done.get(key) === 'delete')
        return [];
      const { why, outcome } = decision;
      const reason = outcome === 'keep' ? why : `it ${why}`;
      return { isLeak: outcome === 'leak', why: `${path} stays in the management cluster, since ${reason}` };
    });
  }

  /** Returns whether it has acted on an object, after which the snapshot is out of date. */
  async stop(decided: Decided): Promise<boolean> {
    await this.stopLocal(decided);
    const intentions = this.intentionsOf(decided);
    for (const { action, managed } of intentions) {
      this.done.set((managed as Handle).key, action);
      try {
        await managed[action]();
        if (action === 'delete') this.leaving.push(managed);
        this.step.info(`asked the management cluster to ${action} ${managed.name}`);
      } catch (error) {
        this.problems.push(`the management cluster may make ${managed.name} anew: ${messageOf(error)}`);
      }
    }
    const awaited = intentions.map(({ managed }) => managed).filter((one) => this.leaving.includes(one));
    await Promise.all(awaited.map((managed) => this.giveHeadStart(managed)));
    return intentions.length > 0;
  }

  /** For after the sweep, which may be what frees an object's finalizers. Returns whether any was leaving. */
  async finish(isStuck: boolean): Promise<boolean> {
    const { step, setting } = this;
    const patienceMs = isStuck ? PATIENCE_WHEN_STUCK : setting.timeoutMs;
    const leaving = this.leaving.splice(0);
    await Promise.all(
      leaving.map(async (managed) => {
        try {
          await withDeadline(step.signal, patienceMs, (signal) => managed.gone({ ...step, signal }));
          await managed.removeRemains(this.step);
        } catch (error) {
          this.problems.push(
            `the management cluster still holds objects of ${managed.name}: ${messageOf(error)}`,
          );
        }
      }),
    );
    return leaving.length > 0;
  }

  private async giveHeadStart(managed: ManagedObject): Promise<void> {
    const { step, setting } = this;
    if (!managed.headStartMs) return;
    await withDeadline(step.signal, Math.min(managed.headStartMs, setting.timeoutMs / 3), (signal) =>
      managed.gone({ ...step, signal }),
    ).catch((error: unknown) => step.warn(`${messageOf(error)}. The sweep goes on without it.`));
  }

  /** At the start, and again if a cluster is selected later, as one that expires during the sweep is. */
  private async stopLocal(decided: Decided): Promise<void> {
    const { selector } = this.setting;
    const networks = toDelete(decided).filter(({ role }) => role === 'network');
    const owners = [
      ...decided.reach.target.owners.keys(),
      ...networks.flatMap((one) => decided.claims.claimantsOf(one)),
    ];
    const names = owners.map(nameOf);
    const earlier = this.stoppedLocally;
    if (earlier && names.every((name) => earlier.has(name))) return;
    this.stoppedLocally = new Set([...(earlier ?? []), ...names]);
    const isSelected = (name: string): boolean =>
      names.includes(name) || (['run', 'clusters'].includes(selector.by) && asksFor(selector, name));
    await this.clients.beforeStop?.(isSelected, this.step);
    for (const provisioner of this.clients.provisioners)
      this.problems.push(...((await provisioner.stopLocal?.(isSelected, this.step)) ?? []));
  }
}

const objectsOf = ({ decisions }: Decided): [Resource, Decision][] =>
  [...decisions].filter(([{ object }]) => object);
