import type { Aws } from '../../../aws/client.js';
import { messageOf } from '../../../base/errors.js';
import { present } from '../../../base/lists.js';
import { parseClusterName } from '../../../identity/names.js';
import { TAG } from '../../../identity/tags.js';
import type { Kube } from '../../../kube/client.js';
import type { Step } from '../../../report/events.js';
import { chooseAmong, elsewhere, vpcDoubt, type Choice, type Doubt } from './cluster-choice.js';
import {
  deleteManagedCluster,
  listManagedClusters,
  pathOfManaged,
  pauseManagedCluster,
  type ManagedCluster,
} from './cluster-objects.js';
import { clusterGone, removeRemains } from './cluster-remains.js';
import type { Resource } from '../../../inventory/resource.js';
import type { Scan } from '../../../inventory/scanner.js';

export interface Account {
  account: string;
  regions: Aws[];
  repository: string | undefined;
}

/** A cleanup's work in a management cluster that lives on. Whatever fails here is a problem, and does not stop the sweep. */
export class ManagementSide {
  private kube: Promise<Kube> | undefined;
  private entries: ManagedCluster[] = [];
  private hasFailed = false;
  private readonly vpcDoubts = new Map<string, Promise<Doubt | undefined>>();
  private readonly leaving: ManagedCluster[] = [];

  constructor(
    private readonly open: (() => Promise<Kube>) | undefined,
    private readonly here: Account,
    private readonly step: Step,
    private readonly onProblem: (text: string) => void,
  ) {}

  /** Its clusters as evidence about their owners, but for those that are shown to be in another account. */
  async read(): Promise<Resource[]> {
    try {
      this.kube ??= this.open?.().then((kube) => kube.with({ signal: this.step.signal }));
      if (this.kube && !this.hasFailed) this.entries = await listManagedClusters(await this.kube);
    } catch (error) {
      this.hasFailed = true;
      this.onProblem(
        `the management cluster may make things anew, as it cannot be read: ${messageOf(error)}`,
      );
    }
    const evidence = this.entries.map(async (entry) => {
      const { name, namespace, tags, cluster, vpcId, account } = entry;
      const isVouchedFor = account !== undefined || parseClusterName(name) !== undefined;
      const doubt =
        elsewhere(entry, this.here.account) ?? (isVouchedFor ? undefined : await this.vpcDoubtOf(entry));
      if (doubt && !doubt.isUnknown) return undefined;
      // A claim alone says nothing of where the cluster of that name is.
      if (!cluster && !isVouchedFor && Object.keys(tags).length === 0) return undefined;
      const place = doubt ? {} : { namespace, vpcIds: present([vpcId]) };
      return {
        kind: 'cluster',
        id: `Cluster ${pathOfManaged(entry)}`,
        tags: { ...tags, [TAG.cluster]: name },
        ...place,
      };
    });
    return present(await Promise.all(evidence));
  }

  choose(scan: Scan): Promise<Choice[]> {
    return chooseAmong(this.entries, { ...this.here, scan, vpcDoubtOf: (entry) => this.vpcDoubtOf(entry) });
  }

  /** Asked once, since the sweep may remove the VPC. */
  private vpcDoubtOf(entry: ManagedCluster): Promise<Doubt | undefined> {
    const key = `${entry.madeIn ?? ''} ${entry.vpcId ?? ''}`;
    const aws = this.here.regions.find(({ region }) => region === entry.madeIn);
    const doubt = this.vpcDoubts.get(key) ?? vpcDoubt(entry, aws);
    this.vpcDoubts.set(key, doubt);
    return doubt;
  }

  /** Has its controllers delete a cluster, or only leave it alone if part of it `mustStay`. */
  async stop(entry: ManagedCluster, mustStay: boolean): Promise<void> {
    try {
      const kube = await this.kube;
      if (kube)
        await (mustStay
          ? pauseManagedCluster(kube, entry, this.here.account)
          : deleteManagedCluster(kube, entry));
      if (!mustStay) this.leaving.push(entry);
      this.step.info(`asked the management cluster to ${mustStay ? 'pause' : 'delete'} ${entry.name}`);
    } catch (error) {
      this.onProblem(`the management cluster may make ${entry.name} anew: ${messageOf(error)}`);
    }
  }

  /** For after the sweep, which may be what frees a cluster's finalizers. */
  async finish(): Promise<void> {
    const { step } = this;
    const kube = this.leaving.length > 0 ? await this.kube : undefined;
    if (!kube) return;
    await Promise.all(
      this.leaving.map(async ({ name, namespace }) => {
        try {
          await clusterGone(kube, { name, namespace }, step);
          await removeRemains(kube, { name, namespace }, step);
        } catch (error) {
          this.onProblem(`the management cluster still holds objects of ${name}: ${messageOf(error)}`);
        }
      }),
    );
  }
}
