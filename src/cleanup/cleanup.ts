import { confirmAccount } from '../aws/account.js';
import { CALL_TIMEOUT, type Aws, type ConnectAws } from '../aws/client.js';
import { SECOND } from '../base/duration.js';
import { InputError } from '../base/errors.js';
import { count, unique } from '../base/lists.js';
import { withDeadline } from '../base/wait.js';
import type { ReadRun } from '../github/runs.js';
import { clusterManagedBy } from '../identity/names.js';
import type { Kube } from '../kube/client.js';
import { step, type Context, type Step } from '../report/events.js';
import { Abandonment } from '../inventory/abandoned.js';
import { describeChoice, type Choice } from '../provisioners/cluster-api/stop/cluster-choice.js';
import { pathOfManaged } from '../provisioners/cluster-api/stop/cluster-objects.js';
import { DEFAULT_MAX_VPCS } from './options.js';
import { ManagementSide } from '../provisioners/cluster-api/stop/management-side.js';
import { kindOf } from '../inventory/kinds/index.js';
import { askOtherRegions, type OtherRegions } from '../inventory/other-regions.js';
import {
  borrowedAddresses,
  coverageOf,
  itemsOf,
  survivingHosts,
  verdictOf,
  type CleanupResult,
  type Confirm,
  type Item,
} from './outcome.js';
import type { Staying } from '../inventory/fates.js';
import type { Resource } from '../inventory/resource.js';
import { describeSelector, selectsCluster, type Selector } from '../inventory/selector.js';
import { stopKindClusters } from '../provisioners/cluster-api/stop/stop-kind.js';
import { Scanner, type RegionScan, type Scan } from '../inventory/scanner.js';
import { sweep, type Swept } from './sweep.js';

export interface CleanupOptions {
  selector: Selector;
  regions: string[];
  timeoutMs: number;
  accountId?: string;
  repository?: string;
  dryRun?: boolean;
  ignoreKeep?: boolean;
  /** The most VPCs that `tags` may reach into. */
  maxVpcs?: number;
  /** The caller made the clusters itself, so finding nothing is no reason to ask other regions. */
  isRegionKnown?: boolean;
}

export interface CleanupClients {
  connectAws: ConnectAws;
  /** Opens the cluster that holds the Cluster objects, if it lives on. AWS is swept even if that fails. */
  openManagement?: () => Promise<Kube>;
  readRun?: ReadRun;
  confirm?: Confirm;
}

/** A region that cannot be reached from here must not hold up a cleanup that has nothing to do. */
const TIME_FOR_OTHER_REGION = 5 * SECOND;
const NOT_CONFIRMED = 'the plan was not confirmed';

/** Deletes what the selector reaches, and says what is left. It throws only before it has deleted anything in AWS. */
export function cleanup(
  options: CleanupOptions,
  clients: CleanupClients,
  context: Context,
): Promise<CleanupResult> {
  return withDeadline(context.signal, options.timeoutMs, (signal) =>
    step(
      { ...context, signal },
      { name: 'cleanup', subject: describeSelector(options.selector) },
      async (running) => {
        // Short enough that a service that never answers leaves time for the others.
        const callTimeoutMs = Math.min(CALL_TIMEOUT, options.timeoutMs / 10);
        const regions = options.regions.map((region) =>
          clients.connectAws({ region, signal, callTimeoutMs }),
        );
        if (!regions[0]) throw new InputError('cleanup needs at least one region.');
        const account = await confirmAccount(regions[0], options.accountId);
        running.info(
          `account ${account}, ${regions.length > 1 ? 'regions' : 'region'} ${options.regions.join(', ')}`,
        );
        return new Cleanup(options, clients, running, account, regions).run();
      },
      (result) => [result.result === 'incomplete' ? 'failed' : 'passed', verdictOf(result)],
    ),
  );
}

class Cleanup {
  private readonly problems: string[] = [];
  private readonly abandonment: Abandonment;
  private readonly management: ManagementSide;
  private readonly scanner: Scanner;
  private readonly vpcIds = new Set<string>();
  private readonly confirmed = new Set<string>();
  private choices: Choice[] = [];

  constructor(
    private readonly options: CleanupOptions,
    private readonly clients: CleanupClients,
    private readonly step: Step,
    private readonly account: string,
    private readonly regions: Aws[],
  ) {
    const { selector, repository, ignoreKeep } = options;
    this.abandonment = new Abandonment({ warn: step.warn, repository, readRun: clients.readRun });
    this.management = new ManagementSide(
      clients.openManagement,
      { account, regions, repository },
      step,
      (text) => this.problems.push(text),
    );
    this.scanner = new Scanner(regions, {
      selector,
      repository,
      ignoreKeep,
      volumesWillDetach: clients.openManagement !== undefined,
      includesUnsupported: true,
      abandonedAmong: (evidence) => this.abandonment.among(evidence),
      readObjects: () => this.management.read(),
    });
  }

  async run(): Promise<CleanupResult> {
    const { dryRun, selector } = this.options;
    const scan = await this.scanner.scan();
    for (const [owner, why] of this.abandonment.reasons) this.step.info(`${owner} is abandoned: ${why}`);
    await this.check(scan, true);
    this.warnOfWhatStays(scan);
    const asking = this.askOtherRegions(scan);
    // Its failure is reported when it is awaited.
    asking.catch(() => undefined);

    const agreed = dryRun ? undefined : await this.confirm(scan, () => this.scanner.scan(), true);
    for (const choice of this.choices.filter(({ doubt }) => doubt)) {
      if (choice.doubt?.isUnknown) this.problems.push(describeChoice(choice));
      else this.step.warn(`${describeChoice(choice)}.`);
    }
    const swept = agreed ? await this.act(agreed) : await this.onlyLook();
    const elsewhere = await asking;
    for (const region of elsewhere?.found ?? [])
      this.problems.push(`${describeSelector(selector)} is in ${region}. Give that as region`);

    const gather = (pick: (region: RegionScan, i: number) => (Resource | Staying)[] | undefined): Item[] =>
      swept.scan.regions.flatMap((region, i) => itemsOf(region.aws.region, pick(region, i) ?? []));
    const remaining = gather((_, i) => swept.regions[i]?.remaining);
    const problems = unique([...this.problems, ...swept.problems]);
    const isSettled = problems.length === 0 && (dryRun === true || remaining.length === 0);
    return {
      result: isSettled ? (dryRun ? 'planned' : 'clean') : 'incomplete',
      account: this.account,
      regions: this.options.regions,
      selector: describeSelector(selector),
      covered: coverageOf(swept.scan, elsewhere),
      deleted: gather((_, i) => swept.regions[i]?.deleted),
      planned: agreed ? [] : gather(({ doomed }) => doomed),
      remaining,
      kept: gather(({ kept }) => kept),
      spared: gather(({ spared }) => spared),
      problems,
    };
  }

  private async act(scan: Scan): Promise<Swept> {
    await this.stopControllers(scan);
    const swept = await sweep(this.scanner, scan, this.step, async (next, again) => {
      await this.check(next, false);
      const agreed = await this.confirm(next, again, false);
      if (!agreed)
        throw new Error(`${NOT_CONFIRMED} for what a later listing found, so the sweep was stopped`);
      return agreed;
    });
    await this.management.finish();
    return swept;
  }

  private async onlyLook(): Promise<Swept> {
    for (const { entry, action } of this.acting())
      this.step.info(`would ${action} the Cluster API objects of ${pathOfManaged(entry)}`);
    if (!this.options.dryRun) this.problems.push(`${NOT_CONFIRMED}, so nothing was deleted`);
    const scan = await this.scanner.withUnsupported();
    return {
      scan,
      regions: scan.regions.map(({ stuck }) => ({ deleted: [], remaining: stuck })),
      problems: scan.failures.map(({ message }) => message),
    };
  }

  private acting(): Choice[] {
    return this.choices.filter(({ action }) => action !== 'leave');
  }

  /** Refuses a scan that takes too much. Before the sweep, it also chooses among the management cluster's objects. */
  private async check(scan: Scan, isBeforeSweep: boolean): Promise<void> {
    const { selector, maxVpcs = DEFAULT_MAX_VPCS } = this.options;
    for (const { selection, inventory } of selector.by === 'tags' ? scan.regions : []) {
      for (const { resource, fate } of selection.verdicts.values()) {
        // A peering also names the VPC at its other end, and takes nothing from it.
        const ids = resource.kind === 'vpc' ? [resource.id] : inventory.vpcIdsOf(resource);
        if (fate === 'selected' && ids.length === 1) this.vpcIds.add(ids.join());
      }
    }
    if (this.vpcIds.size > maxVpcs)
      throw new InputError(
        `These tags select ${count(this.vpcIds.size, 'VPC')}, and max-vpcs is ${maxVpcs}. A VPC counts if anything in it is selected. Narrow the tags, or raise it.`,
      );
    if (isBeforeSweep) this.choices = await this.management.choose(scan);
  }

  /**
   * Asks about whatever a person has not yet agreed to. Anything can change while they think, so
   * it then looks again. Returns the scan to act on, or undefined if they decline.
   */
  private async confirm(
    first: Scan,
    again: () => Promise<Scan>,
    isBeforeSweep: boolean,
  ): Promise<Scan | undefined> {
    const { confirm } = this.clients;
    const keyOf = ({ region, id, label, kind }: Item): string =>
      `${region} ${kind === 'cluster' ? label : id}`;
    for (let scan = first; ;) {
      const unasked = [
        ...this.acting().map(itemOfChoice),
        ...scan.regions.flatMap(({ aws, doomed }) => itemsOf(aws.region, doomed)),
      ].filter((item) => !this.confirmed.has(keyOf(item)));
      if (!confirm || unasked.length === 0) return scan;
      if (!(await confirm(unasked, this.step.signal))) return undefined;
      for (const item of unasked) this.confirmed.add(keyOf(item));
      this.scanner.forget();
      this.abandonment.forget();
      scan = await again();
      await this.check(scan, isBeforeSweep);
    }
  }

  private warnOfWhatStays(scan: Scan): void {
    for (const host of this.acting().length > 0 ? [] : survivingHosts(scan)) {
      this.step.warn(
        `${host} stays, and its controllers may make these resources anew. Give its kubeconfig as management-kubeconfig to stop them.`,
      );
    }
    for (const id of scan.regions.flatMap(borrowedAddresses)) {
      this.step.warn(
        `The address ${id} is used by something that goes, but no tag shows it to be ours, so it is not released.`,
      );
    }
  }

  /** Finding nothing may mean that the wrong region was given. For `abandoned`, it is the usual thing. */
  private async askOtherRegions({ regions }: Scan): Promise<OtherRegions | undefined> {
    const { selector, repository, ignoreKeep, isRegionKnown } = this.options;
    const isInRegion = (one: Resource): boolean => kindOf(one)?.scope !== 'global' && !/^arn:[^:]*:iam:/.test(one.id);
    const hasFound = regions.some(({ selection }) =>
      [...selection.verdicts.values()].some(
        ({ resource, fate }) => fate !== 'spared' && isInRegion(resource),
      ),
    );
    if (hasFound || isRegionKnown || selector.by === 'abandoned' || !this.regions[0]) return undefined;
    const connect = (region: string): Aws =>
      this.clients.connectAws({ region, signal: this.step.signal, callTimeoutMs: TIME_FOR_OTHER_REGION });
    return askOtherRegions(this.regions[0], this.options.regions, connect, {
      selector,
      repository,
      ignoreKeep,
    });
  }

  /** Stops the controllers that would make anew whatever is deleted. */
  private async stopControllers({ scope, regions }: Scan): Promise<void> {
    const isDoomed = (kindCluster: string): boolean => {
      const cluster = clusterManagedBy(kindCluster);
      const hasDoomedVpc = ({ doomed, selection }: RegionScan): boolean =>
        doomed.some((one) => one.kind === 'vpc' && selection.ownersOf(one).includes(cluster));
      return selectsCluster(scope, cluster) || regions.some(hasDoomedVpc);
    };
    this.problems.push(...(await stopKindClusters(isDoomed, this.step)));

    for (const { entry, action } of this.acting()) {
      if (entry.madeIn !== undefined && !this.options.regions.includes(entry.madeIn))
        this.problems.push(`${entry.name} was made in ${entry.madeIn}, which has to be cleaned up too`);
      await this.management.stop(entry, action === 'pause');
    }
  }
}

const itemOfChoice = ({ entry, action }: Choice): Item => ({
  region: entry.region ?? '',
  kind: 'cluster',
  id: pathOfManaged(entry),
  label: `${pathOfManaged(entry)} in the management cluster${action === 'pause' ? ', only to be paused' : ''}`,
});
