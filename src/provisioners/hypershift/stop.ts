import { MINUTE } from '../../base/duration.js';
import { messageOf } from '../../base/errors.js';
import { present } from '../../base/lists.js';
import { withDeadline } from '../../base/wait.js';
import { type Controllers, type Intention, type StopSetting } from '../../cluster/provisioner.js';
import { TAG } from '../../identity/tags.js';
import { stuckInfrastructure } from '../../inventory/fates.js';
import { MAY_BE_NAMESAKE, reachOf } from '../../inventory/object-reach.js';
import type { Resource } from '../../inventory/resource.js';
import type { Scan } from '../../inventory/scanner.js';
import type { Kube } from '../../kube/client.js';
import { deleteHosted, hostedGone, listHosted, removeSecrets, setPaused, type Hosted } from './objects.js';

/** The operator deletes with the cluster's own roles, so the sweep, which deletes those, waits this long for it. */
const TIME_FOR_OPERATOR = 15 * MINUTE;

type Choice = Pick<Intention, 'action' | 'doubt'> & { entry: Hosted };

const pathOf = ({ namespace, name }: Hosted): string => `${namespace}/${name}`;

/** HyperShift's operator, in a management cluster that lives on. */
export class HostedClusters implements Controllers {
  private kube: Promise<Kube> | undefined;
  private entries: Hosted[] = [];
  private choices: Choice[] = [];
  private hasFailed = false;
  private readonly settled = new Set<string>();
  private readonly leaving: Hosted[] = [];

  constructor(private readonly here: StopSetting) {}

  /** The roles that a HostedCluster names show its account. */
  async read(): Promise<Resource[]> {
    const { openManagement, step, account, onUnreadable } = this.here;
    try {
      this.kube ??= openManagement?.().then((kube) => kube.with({ signal: step.signal }));
      if (this.kube && !this.hasFailed) this.entries = await listHosted(await this.kube);
    } catch (error) {
      this.hasFailed = true;
      onUnreadable(error);
    }
    return this.entries
      .filter(({ place }) => place?.account === account)
      .map((entry) => ({
        kind: 'cluster',
        id: `HostedCluster ${pathOf(entry)}`,
        tags: { ...entry.tags, [TAG.cluster]: entry.infraId },
        vpcIds: present([entry.place?.vpcId]),
      }));
  }

  choose(scan: Scan): Promise<Intention[]> {
    const { repository, account } = this.here;
    this.choices = this.entries.flatMap((entry): Choice[] => {
      const reach = reachOf({ ...entry.place, name: entry.infraId, tags: entry.tags }, scan, repository);
      if (reach === 'no' || this.hasFailed || this.settled.has(pathOf(entry))) return [];
      return [
        {
          entry,
          ...(reach === 'yes'
            ? choiceFor(entry, scan, account)
            : { action: 'leave', doubt: MAY_BE_NAMESAKE }),
        },
      ];
    });
    return Promise.resolve(
      this.choices.map(({ entry, action, doubt }) => ({
        action,
        id: pathOf(entry),
        region: entry.place?.region,
        what: `the HyperShift objects of ${pathOf(entry)}`,
        doubt: doubt && {
          ...doubt,
          why: `${pathOf(entry)} stays in the management cluster, since ${doubt.why}`,
        },
      })),
    );
  }

  async stop(): Promise<void> {
    const { step, onProblem } = this.here;
    for (const { entry } of this.choices) this.settled.add(pathOf(entry));
    for (const { entry, action } of this.choices.filter(({ action }) => action !== 'leave')) {
      try {
        const kube = (await this.kube) as Kube;
        await (action === 'pause' ? setPaused(kube, entry, true) : deleteHosted(kube, entry));
        if (action === 'delete') this.leaving.push(entry);
        step.info(`asked the management cluster to ${action} ${entry.name}`);
      } catch (error) {
        onProblem(`the management cluster may make ${entry.name} anew: ${messageOf(error)}`);
      }
    }
    const giveUp = (error: unknown): void => step.warn(`${messageOf(error)}. The sweep goes on without it.`);
    await withDeadline(step.signal, Math.min(TIME_FOR_OPERATOR, this.here.timeoutMs / 3), (signal) =>
      this.eachLeaving((kube, entry) => hostedGone(kube, entry, { ...step, signal }).catch(giveUp)),
    );
  }

  finish(): Promise<void> {
    return this.eachLeaving(async (kube, entry) => {
      try {
        await hostedGone(kube, entry, this.here.step);
        await removeSecrets(kube, entry);
      } catch (error) {
        this.here.onProblem(
          `the management cluster still holds objects of ${entry.name}: ${messageOf(error)}`,
        );
      }
    });
  }

  private async eachLeaving(act: (kube: Kube, entry: Hosted) => Promise<void>): Promise<void> {
    await Promise.all(this.leaving.map(async (entry) => act((await this.kube) as Kube, entry)));
  }
}

function choiceFor({ infraId, place }: Hosted, scan: Scan, account: string): Omit<Choice, 'entry'> {
  if (place && place.account !== account) {
    const why = place.account
      ? `its roles are in account ${place.account}`
      : 'it names no role to show its account';
    return { action: 'leave', doubt: { why, isUnknown: !place.account } };
  }
  // The sweep deletes only what it has seen, but the operator would take everything.
  if (scan.failures.length > 0) {
    const loses = scan.regions.some(({ doomed, selection }) =>
      doomed.flatMap(selection.ownersOf).includes(infraId),
    );
    const doubt = { why: 'a listing that failed could hide a keep tag', isUnknown: true };
    return { action: loses ? 'pause' : 'leave', doubt };
  }
  const mustStay = place && scan.regions.some((region) => stuckInfrastructure(region, infraId).length > 0);
  return { action: mustStay ? 'pause' : 'delete' };
}
