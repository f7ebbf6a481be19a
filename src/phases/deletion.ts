import { identityOf } from '../aws/account.js';
import type { Aws } from '../aws/client.js';
import { MINUTE, SECOND } from '../base/duration.js';
import { summarise } from '../base/lists.js';
import { pending, waitFor, withDeadline, type Pending } from '../base/wait.js';
import type { DeletionChecks } from '../cluster/cluster.js';
import { stuckInfrastructure } from '../inventory/fates.js';
import { kubeconfigSecret } from '../inventory/kinds/secrets-manager/kubeconfig-secret.js';
import { label, type Resource } from '../inventory/resource.js';
import { retag } from '../inventory/retagging.js';
import { Scanner, type RegionScan } from '../inventory/scanner.js';
import type { Step } from '../report/events.js';
import type { Phase } from './runner/phase.js';

/** The controllers have finished by then, so only AWS's own delays are left to wait for. */
const TIME_FOR_AWS_TO_SETTLE = 5 * MINUTE;

export const deletion: Phase = {
  name: 'deletion',
  stage: 7,
  needs: () => ({ aws: true, deletable: true }),
  async run({ cluster, aws, repository }, step) {
    if (!cluster.delete || !aws)
      throw new Error("Deletion needs a management cluster, the cluster's name and its region.");
    const deleted = await cluster.delete(
      (name, others = []) => checksFor(name, others, aws, repository, step),
      step,
    );
    return `${deleted.join(' and ')} deleted, and AWS lists nothing of ${deleted.length > 1 ? 'them' : 'it'}`;
  },
};

function checksFor(
  name: string,
  otherNames: string[],
  aws: Aws,
  repository: string | undefined,
  step: Step,
): DeletionChecks {
  const scanner = new Scanner([aws], {
    selector: { by: 'clusters', names: [name, ...otherNames] },
    repository,
    volumesWillDetach: true,
    includesUnsupported: true,
  });
  const refuseIfKept = async (): Promise<RegionScan> => {
    const { regions, failures } = await scanner.scan();
    // A listing that failed could hide a keep tag.
    if (failures[0]) throw failures[0];
    const [scan] = regions as [RegionScan];
    const why = [name, ...otherNames].map(scan.selection.whySpared).find(Boolean);
    if (why !== undefined) throw new Error(`${name} is not deleted: ${why}.`);
    return scan;
  };
  return {
    account: async () => (await identityOf(aws)).account,
    refuseIfKept,
    prepare: async () => prepareInAws(await refuseIfKept(), name),
    nothingLeft: () => nothingListed(scanner, name, step),
  };
}

/** Looks beforehand, so that the wrong account cannot pass for an empty one, and nobody else loses their network. */
async function prepareInAws(before: RegionScan, name: string): Promise<void> {
  const inUse = stuckInfrastructure(before, name).map(({ resource, why }) => `${resource.id} ${why}`);
  if (inUse.length > 0) throw new Error(`${name} cannot be deleted: ${summarise(inUse, 3, '; ')}`);
  if (before.doomed.length === 0) {
    throw new Error(
      `AWS lists nothing of ${name} in ${before.aws.region} even before its deletion. ` +
        'Are the account, region and repository the right ones?',
    );
  }
  for (const one of before.retaggings) if (one.action === 'stamp') await retag(before.aws, one);
}

/** The kubeconfig that was stored while it was kept is ours, and goes with the cleanup. */
const isMadeByCluster = ({ kind }: Resource): boolean => kind !== kubeconfigSecret.name;

function nothingListed(scanner: Scanner, name: string, step: Step): Promise<void> {
  const check = async (): Promise<Pending | undefined> => {
    scanner.forget();
    const listed = await scanner.scan();
    const isEmpty = listed.regions.every(({ doomed }) => !doomed.some(isMadeByCluster));
    const { regions, failures } = isEmpty ? await scanner.withUnsupported() : listed;
    const [{ aws, doomed, stuck, kept, retaggings }] = regions as [RegionScan];
    // No controller knows of the `shared` tags that provisioning put on the host's subnets.
    for (const one of retaggings) if (one.action === 'unmark') await retag(aws, one);
    // What was tagged to be kept in the meantime is still there.
    const left = [...doomed, ...[...stuck, ...kept].map(({ resource }) => resource)]
      .filter(isMadeByCluster)
      .map((resource) => `${resource.kind} ${label(resource)}`);
    const obstacles = [...left.map((item) => `${item} is left`), ...failures.map(({ message }) => message)];
    return obstacles.length === 0 ? undefined : pending(summarise(obstacles, 8, '; '));
  };
  return withDeadline(step.signal, TIME_FOR_AWS_TO_SETTLE, (signal) =>
    waitFor(`AWS to list nothing of ${name}`, check, { ...step, signal }, { intervalMs: 2 * SECOND }),
  );
}
