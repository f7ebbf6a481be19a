import { confirmAccount } from '../aws/account.js';
import { CALL_TIMEOUT, type Aws, type ConnectAws } from '../aws/client.js';
import { SECOND } from '../base/duration.js';
import { InputError, messageOf } from '../base/errors.js';
import { count, present, unique } from '../base/lists.js';
import type { Settings } from '../base/options.js';
import { withDeadline } from '../base/wait.js';
import type { Controllers, Intention, Provisioner } from '../cluster/provisioner.js';
import type { ReadRun } from '../github/runs.js';
import { Abandonment } from '../inventory/abandoned.js';
import type { Staying } from '../inventory/fates.js';
import { Aged } from '../inventory/aged.js';
import { isGlobal } from '../inventory/kinds/index.js';
import {
  askOtherRegions,
  enabledRegions,
  findNamesakes,
  type Around,
  type OtherRegions,
} from '../inventory/other-regions.js';
import type { Resource } from '../inventory/resource.js';
import { Scanner, type RegionScan, type Scan } from '../inventory/scanner.js';
import { describeSelector, isScope, type Selector } from '../inventory/selector.js';
import type { Kube } from '../kube/client.js';
import { step, type Context, type Step } from '../report/events.js';
import { cleanupOptions, DEFAULT_MAX_VPCS } from './options.js';
import {
  borrowedAddresses,
  coverageOf,
  distinct,
  itemsOf,
  survivingHosts,
  verdictOf,
  type CleanupResult,
  type Confirm,
  type Item,
} from './outcome.js';
import { sweep, type Swept } from './sweep.js';

export interface CleanupOptions extends Partial<Omit<Settings<typeof cleanupOptions>, 'region'>> {
  selector: Selector;
  regions: string[];
  /** Every enabled region is searched, beginning with those in `regions`. */
  isEverywhere?: boolean;
  timeoutMs: number;
  /** The caller made the clusters itself, so finding nothing is no reason to ask other regions. */
  isRegionKnown?: boolean;
}

export interface CleanupClients {
  connectAws: ConnectAws;
  provisioners: Pick<Provisioner<never>, 'stop'>[];
  /** Opens the cluster that holds the Cluster objects, if it lives on. AWS is swept even if that fails. */
  openManagement?: () => Promise<Kube>;
  /** Opens the cluster that holds that one's own Cluster object, and may hold others. */
  openHolder?: () => Promise<Kube>;
  readRun?: ReadRun;
  confirm?: Confirm;
}

/** A region that cannot be reached from here must not hold up a cleanup that has nothing to do. */
const TIME_FOR_OTHER_REGION = 5 * SECOND;
const NOT_CONFIRMED = 'the plan was not confirmed';

/** Deletes what the selector reaches, and says what is left. It throws only before it has deleted anything in AWS. */
export function cleanAccount(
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
        const connect = (region: string): Aws => clients.connectAws({ region, signal, callTimeoutMs });
        const regions = options.regions.map(connect);
        if (!regions[0]) throw new InputError('cleanup needs at least one region.');
        const account = await confirmAccount(regions[0], options.accountId);
        const more = options.isEverywhere ? await enabledRegions(regions[0]) : [];
        regions.push(...more.filter((name) => !options.regions.includes(name)).map(connect));
        const names = regions.map(({ region }) => region);
        running.info(`account ${account}, ${regions.length > 1 ? 'regions' : 'region'} ${names.join(', ')}`);
        return new Cleanup({ ...options, regions: names }, clients, running, account, regions).run();
      },
      (result) => [result.result === 'incomplete' ? 'failed' : 'passed', verdictOf(result)],
    ),
  );
}

class Cleanup {
  private readonly problems: string[] = [];
  private readonly abandonment: Abandonment;
  private readonly controllers: Controllers[];
  private readonly scanner: Scanner;
  private readonly vpcIds = new Set<string>();
  private readonly confirmed = new Set<string>();
  private isUnderWay = false;
  private choices: Intention[] = [];

  constructor(
    private readonly options: CleanupOptions,
    private readonly clients: CleanupClients,
    private readonly step: Step,
    private readonly account: string,
    private readonly regions: Aws[],
  ) {
    const { selector, repository, ignoreKeep, timeoutMs } = options;
    this.abandonment = new Abandonment({ warn: step.warn, repository, readRun: clients.readRun });
    const onProblem = (text: string): void => void this.problems.push(text);
    const controllersIn = (
      open: CleanupClients['openManagement'],
      say: (text: string) => void,
    ): Controllers[] => {
      let management: Promise<Kube> | undefined;
      const openManagement = open && ((): Promise<Kube> => (management ??= open()));
      const onUnreadable = (error: unknown): void =>
        say(`the management cluster may make things anew, as it cannot be read: ${messageOf(error)}`);
      const setting = {
        account,
        regions,
        repository,
        openManagement,
        step,
        timeoutMs,
        onProblem,
        onUnreadable,
      };
      return clients.provisioners.flatMap((one) => one.stop?.(setting) ?? []);
    };
    this.controllers = [
      ...controllersIn(clients.openManagement, onProblem),
      // Its kubeconfig need allow no more than finding the host.
      ...(clients.openHolder ? controllersIn(clients.openHolder, step.warn) : []),
    ];
    const aged = selector.by === 'prefix' ? new Aged(selector, step.warn) : undefined;
    this.scanner = new Scanner(regions, {
      selector,
      repository,
      ignoreKeep,
      volumesWillDetach: clients.openManagement !== undefined,
      includesUnsupported: true,
      ownersAmong: (evidence, isWhole) =>
        aged?.among(evidence, isWhole, this.isUnderWay) ?? this.abandonment.among(evidence),
      newest: aged?.chosen,
      lookElsewhere: (wanted) => findNamesakes(this.around(), wanted, selector),
      readObjects: async () => (await Promise.all(this.controllers.map((one) => one.read()))).flat(),
    });
  }

  async run(): Promise<CleanupResult> {
    const { dryRun, selector } = this.options;
    const scan = await this.scanner.scan();
    for (const [owner, why] of this.abandonment.reasons) this.step.info(`${owner} is abandoned: ${why}`);
    await this.check(scan);
    this.warnOfWhatStays(scan);
    const asking = this.askOtherRegions(scan);
    // Its failure is reported when it is awaited.
    asking.catch(() => undefined);

    const agreed = dryRun ? undefined : await this.confirm(scan, () => this.scanner.scan());
    this.tellDoubts();
    const swept = agreed ? await this.act(agreed) : await this.onlyLook();
    const elsewhere = await asking;
    for (const region of elsewhere?.found ?? [])
      this.problems.push(`${describeSelector(selector)} is in ${region}. Give that as region`);

    const gather = (pick: (region: RegionScan, i: number) => (Resource | Staying)[] | undefined): Item[] =>
      distinct(swept.scan.regions.flatMap((region, i) => itemsOf(region.aws.region, pick(region, i) ?? [])));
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
    this.isUnderWay = true;
    for (const one of this.controllers) await one.stop(scan);
    const swept = await sweep(this.scanner, scan, this.step, async (next, again) => {
      await this.check(next);
      const agreed = await this.confirm(next, again);
      if (!agreed)
        throw new Error(`${NOT_CONFIRMED} for what a later listing found, so the sweep was stopped`);
      // A cluster can expire during the sweep, or be hidden from the first listing.
      this.tellDoubts();
      for (const one of this.choices.length > 0 ? this.controllers : []) await one.stop(agreed);
      return agreed;
    });
    for (const one of this.controllers) await one.finish();
    return swept;
  }

  private tellDoubts(): void {
    for (const doubt of present(this.choices.map(({ doubt }) => doubt))) {
      if (doubt.isUnknown) this.problems.push(doubt.why);
      else this.step.warn(`${doubt.why}.`);
    }
  }

  private async onlyLook(): Promise<Swept> {
    for (const { action, what } of this.acting()) this.step.info(`would ${action} ${what}`);
    if (!this.options.dryRun) this.problems.push(`${NOT_CONFIRMED}, so nothing was deleted`);
    const scan = await this.scanner.withUnsupported();
    return {
      scan,
      regions: scan.regions.map(({ stuck }) => ({ deleted: [], remaining: stuck })),
      problems: [...scan.failures.map(({ message }) => message), ...scan.needs],
    };
  }

  private acting(): Intention[] {
    return this.choices.filter(({ action }) => action !== 'leave');
  }

  /** Refuses a scan that takes too much. It also chooses among the management cluster's objects. */
  private async check(scan: Scan): Promise<void> {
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
    this.choices = (await Promise.all(this.controllers.map((one) => one.choose(scan)))).flat();
  }

  /**
   * Asks about whatever a person has not yet agreed to. Anything can change while they think, so
   * it then looks again. Returns the scan to act on, or undefined if they decline.
   */
  private async confirm(first: Scan, again: () => Promise<Scan>): Promise<Scan | undefined> {
    const { confirm } = this.clients;
    const keyOf = ({ region, id, label, kind }: Item): string =>
      `${region} ${kind === 'cluster' ? label : id}`;
    for (let scan = first; ;) {
      const unasked = [
        ...this.acting().map(itemOfChoice),
        ...distinct(scan.regions.flatMap(({ aws, doomed }) => itemsOf(aws.region, doomed))),
        ...scan.regions.flatMap(itemsToUnmark),
      ].filter((item) => !this.confirmed.has(keyOf(item)));
      if (!confirm || unasked.length === 0) return scan;
      if (!(await confirm(unasked, this.step.signal))) return undefined;
      for (const item of unasked) this.confirmed.add(keyOf(item));
      this.scanner.forget();
      this.abandonment.forget();
      scan = await again();
      await this.check(scan);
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

  /** Finding nothing may mean that the wrong region was given. For `abandoned` and a prefix, it is the usual thing. */
  private async askOtherRegions({ regions }: Scan): Promise<OtherRegions | undefined> {
    const { selector, repository, ignoreKeep, isRegionKnown } = this.options;
    const hasFound = regions.some(({ selection }) =>
      [...selection.verdicts.values()].some(({ resource, fate }) => fate !== 'spared' && !isGlobal(resource)),
    );
    if (hasFound || isRegionKnown || !isScope(selector)) return undefined;
    return askOtherRegions(this.around(), { selector, repository, ignoreKeep });
  }

  private around(): Around {
    return {
      aws: this.regions[0] as Aws,
      searched: this.options.regions,
      connect: (region) =>
        this.clients.connectAws({ region, signal: this.step.signal, callTimeoutMs: TIME_FOR_OTHER_REGION }),
    };
  }
}

const itemsToUnmark = ({ aws, retaggings }: RegionScan): Item[] =>
  itemsOf(
    aws.region,
    retaggings.flatMap(({ action, resource }) => (action === 'unmark' ? resource : [])),
  ).map((item) => ({ ...item, id: `tags of ${item.id}`, label: `only the cluster's tags on ${item.label}` }));

const itemOfChoice = ({ id, region = '', action }: Intention): Item => ({
  region,
  kind: 'cluster',
  id,
  label: `${id} in the management cluster${action === 'pause' ? ', only to be paused' : ''}`,
});
