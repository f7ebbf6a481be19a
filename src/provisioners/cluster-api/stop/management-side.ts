import { messageOf } from '../../../base/errors.js';
import { present } from '../../../base/lists.js';
import { type Controllers, type Intention, type StopSetting } from '../../../cluster/provisioner.js';
import { clusterManagedBy, parseClusterName } from '../../../identity/names.js';
import { TAG } from '../../../identity/tags.js';
import type { Resource } from '../../../inventory/resource.js';
import type { RegionScan, Scan } from '../../../inventory/scanner.js';
import { selectsCluster } from '../../../inventory/selector.js';
import type { Kube } from '../../../kube/client.js';
import { chooseAmong, elsewhere, vpcDoubt, type Choice, type Doubt } from './cluster-choice.js';
import {
  deleteManagedCluster,
  listManagedClusters,
  pathOfManaged,
  pauseManagedCluster,
  type ManagedCluster,
} from './cluster-objects.js';
import { clusterGone, removeRemains } from './cluster-remains.js';
import { eksProof, type EksProof } from './eks-proof.js';
import { stopKindClusters } from './stop-kind.js';

/** The controllers in this machine's kind clusters, and in a management cluster that lives on. */
export class ManagementSide implements Controllers {
  private choices: Choice[] = [];
  private kube: Promise<Kube> | undefined;
  private entries: ManagedCluster[] = [];
  private hasFailed = false;
  private readonly vpcDoubts = new Map<string, Promise<Doubt | undefined>>();
  private readonly eksProofs = new Map<string, Promise<EksProof>>();
  private readonly settled = new Set<string>();
  private readonly leaving: ManagedCluster[] = [];

  constructor(private readonly here: StopSetting) {}

  /** Its clusters as evidence about their owners, but for those that are shown to be in another account. */
  async read(): Promise<Resource[]> {
    try {
      this.kube ??= this.here.openManagement?.().then((kube) => kube.with({ signal: this.here.step.signal }));
      if (this.kube && !this.hasFailed) this.entries = await listManagedClusters(await this.kube);
    } catch (error) {
      this.hasFailed = true;
      this.here.onUnreadable(error);
    }
    const evidence = this.entries.map(async (entry) => {
      const { name, namespace, tags, cluster, vpcId, account } = entry;
      const isKnownOurs = account !== undefined || parseClusterName(name) !== undefined;
      const proof = isKnownOurs ? {} : await this.eksProofOf(entry);
      const doubt =
        elsewhere(entry, this.here.account) ??
        proof.doubt ??
        (isKnownOurs || proof.isHere ? undefined : await this.vpcDoubtOf(entry));
      if (doubt && !doubt.isUnknown) return undefined;
      // A claim alone says nothing of where the cluster of that name is.
      if (!cluster && !isKnownOurs && Object.keys(tags).length === 0) return undefined;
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

  async choose(scan: Scan): Promise<Intention[]> {
    const setting = {
      ...this.here,
      scan,
      vpcDoubtOf: this.vpcDoubtOf.bind(this),
      eksProofOf: this.eksProofOf.bind(this),
    };
    // What was read before a failure may since have been given a keep.
    this.choices = await chooseAmong(
      this.entries.filter((entry) => !this.hasFailed && !this.settled.has(pathOfManaged(entry))),
      setting,
    );
    return this.choices.map(({ entry, action, doubt }) => {
      const id = pathOfManaged(entry);
      const why = `${id} stays in the management cluster, since ${doubt?.why ?? ''}`;
      return {
        action,
        id,
        region: entry.region,
        what: `the Cluster API objects of ${id}`,
        doubt: doubt && { ...doubt, why },
      };
    });
  }

  async stop({ scope, regions }: Scan): Promise<void> {
    const { step, onProblem } = this.here;
    for (const { entry } of this.choices) this.settled.add(pathOfManaged(entry));
    const isSelected = (kindCluster: string): boolean => {
      const cluster = clusterManagedBy(kindCluster);
      const deletesItsVpc = ({ doomed, selection }: RegionScan): boolean =>
        doomed.some((one) => one.kind === 'vpc' && selection.ownersOf(one).includes(cluster));
      return selectsCluster(scope, cluster) || regions.some(deletesItsVpc);
    };
    for (const problem of await stopKindClusters(isSelected, step)) onProblem(problem);

    for (const { entry, action } of this.choices.filter(({ action }) => action !== 'leave')) {
      if (entry.madeIn !== undefined && !regions.some(({ aws }) => aws.region === entry.madeIn))
        onProblem(`${entry.name} was made in ${entry.madeIn}, which has to be cleaned up too`);
      await this.stopOne(entry, action === 'pause');
    }
  }

  /** Asked once, since the sweep may remove the VPC. */
  private vpcDoubtOf(entry: ManagedCluster): Promise<Doubt | undefined> {
    const key = `${entry.madeIn ?? ''} ${entry.vpcId ?? ''}`;
    const aws = this.here.regions.find(({ region }) => region === entry.madeIn);
    const doubt = this.vpcDoubts.get(key) ?? vpcDoubt(entry, aws);
    this.vpcDoubts.set(key, doubt);
    return doubt;
  }

  /** Asked once too. */
  private eksProofOf(entry: ManagedCluster): Promise<EksProof> {
    const key = JSON.stringify([entry.madeIn, entry.eks]);
    const aws = this.here.regions.find(({ region }) => region === entry.madeIn);
    const proof = this.eksProofs.get(key) ?? eksProof(entry, aws);
    this.eksProofs.set(key, proof);
    return proof;
  }

  /** Has its controllers delete a cluster, or only leave it alone if part of it `mustStay`. */
  private async stopOne(entry: ManagedCluster, mustStay: boolean): Promise<void> {
    try {
      const kube = await this.kube;
      if (kube)
        await (mustStay
          ? pauseManagedCluster(kube, entry, this.here.account)
          : deleteManagedCluster(kube, entry));
      if (!mustStay) this.leaving.push(entry);
      this.here.step.info(`asked the management cluster to ${mustStay ? 'pause' : 'delete'} ${entry.name}`);
    } catch (error) {
      this.here.onProblem(`the management cluster may make ${entry.name} anew: ${messageOf(error)}`);
    }
  }

  async finish(): Promise<void> {
    const { step } = this.here;
    const kube = this.leaving.length > 0 ? await this.kube : undefined;
    if (!kube) return;
    await Promise.all(
      this.leaving.map(async ({ name, namespace }) => {
        try {
          await clusterGone(kube, { name, namespace }, step);
          await removeRemains(kube, { name, namespace }, step);
        } catch (error) {
          this.here.onProblem(`the management cluster still holds objects of ${name}: ${messageOf(error)}`);
        }
      }),
    );
  }
}
