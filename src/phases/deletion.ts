import { identityOf } from '../aws/account.js';
import type { Aws } from '../aws/client.js';
import { MINUTE, SECOND } from '../base/duration.js';
import { InputError } from '../base/errors.js';
import { summarise } from '../base/lists.js';
import { pending, waitFor, withDeadline, type Pending } from '../base/wait.js';
import type { DeletionChecks } from '../cluster/cluster.js';
import { forgetProvisioned, tagProvisioned } from '../cluster/unnamed/provisioned.js';
import { kindOf } from '../inventory/kinds/index.js';
import { kubeconfigSecret } from '../inventory/kinds/secrets-manager/secrets.js';
import { Ledger } from '../inventory/ledger.js';
import { Memo } from '../inventory/memo.js';
import { retag } from '../inventory/retag.js';
import { survey, type Rules } from '../inventory/survey.js';
import { toDelete, type Decided } from '../ownership/decide.js';
import { stuckInfrastructure, whySpared } from '../ownership/holdings.js';
import { isBuiltIn, label } from '../ownership/resource.js';
import { retaggingsOf, type Retagging } from '../ownership/retagging.js';
import type { Selector } from '../ownership/selector.js';
import type { Step } from '../report/events.js';
import type { Phase } from './runner/phase.js';

/** Counted from the end of the provisioner's deletion, when only AWS's own delays are left. */
const TIME_FOR_AWS_TO_SETTLE = 5 * MINUTE;

export const deletion: Phase = {
  name: 'deletion',
  stage: 7,
  needs: () => ({ aws: true, deletable: true }),
  check: ({ cluster }) =>
    cluster.delete
      ? Promise.resolve()
      : Promise.reject(
          new InputError(
            'The deletion phase needs cluster-name and management-kubeconfig, or a provisioner that can delete this cluster.',
          ),
        ),
  async run({ cluster, aws, repository, exclude }, step) {
    if (!cluster.delete || !aws)
      throw new Error("Deletion needs a management cluster, the cluster's name and its region.");
    const deleted = await cluster.delete(
      (name, others = []) => checksFor([name, ...others], aws, { repository, exclude }, step),
      step,
    );
    return `${deleted.join(' and ')} deleted, and AWS lists nothing of ${deleted.length > 1 ? 'them' : 'it'}`;
  },
};

/** `names` starts with the cluster's own name. The rest are other names by which its resources are tagged. */
function checksFor(names: string[], aws: Aws, rules: Omit<Rules, 'selector'>, step: Step): DeletionChecks {
  const [name = ''] = names;
  const selector: Selector = { by: 'clusters', names };
  const [memo, ledger] = [new Memo(), new Ledger(selector)];
  const look = (): Promise<Decided> =>
    survey({ regions: [aws], memo }, { ...rules, selector, volumesWillDetach: true });
  const write = async (decided: Decided, purposes: Retagging['purpose'][]): Promise<void> => {
    const due = retaggingsOf(decided).filter(({ purpose }) => purposes.includes(purpose));
    for (const one of due)
      if (one.purpose === 'retain' || kindOf(one.resource)?.tagging) await retag(aws, one);
  };

  const refuseIfKept = async (): Promise<Decided> => {
    const decided = await look();
    // A listing that failed could hide a keep tag.
    const [gap] = decided.snapshot.gaps;
    if (gap) throw new Error(gap.message);
    const why = whySpared(decided, names);
    if (why !== undefined) throw new Error(`${name} is not deleted: ${why}.`);
    return decided;
  };

  // Looks before deleting: an empty listing here means the wrong account, and a VPC that others use must not go.
  const prepare = async (): Promise<void> => {
    const ending = {
      isSelected: (one: string) => one === name,
      regions: [aws.region],
      exclude: rules.exclude,
    };
    await tagProvisioned(ending, () => aws, step);
    const before = await refuseIfKept();
    const inUse = stuckInfrastructure(before, names);
    if (inUse.length > 0) throw new Error(`${name} cannot be deleted: ${summarise(inUse, 3, '; ')}`);
    if (toDelete(before).length === 0) {
      throw new Error(
        `AWS lists nothing of ${name} in ${aws.region} even before its deletion. ` +
          'Are the account, region and repository the right ones?',
      );
    }
    ledger.note(before);
    await write(before, ['stamp', 'retain']);
  };

  const whatIsLeft = async (): Promise<Pending | undefined> => {
    const decided = await look();
    // Provisioning put `shared` tags on the host's subnets, and no controller removes them.
    await write(decided, ['unmark']);
    // A resource that got a keep tag during the deletion counts as left.
    const kept = [...decided.decisions].flatMap(([one, decision]) =>
      decision.outcome === 'keep' && decision.veto === 'kept' ? one : [],
    );
    const left = [...toDelete(decided), ...kept, ...ledger.leaksIn(decided).map(({ resource }) => resource)]
      // The kubeconfig that was stored for `connect` is no leak: cleanup deletes it.
      .filter((one) => one.kind !== kubeconfigSecret.name && !isBuiltIn(one))
      .map((one) => `${one.kind} ${label(one)} is left`);
    const obstacles = [...left, ...decided.snapshot.gaps.map(({ message }) => message)];
    return obstacles.length === 0 ? undefined : pending(summarise(obstacles, 8, '; '));
  };

  return {
    account: async () => (await identityOf(aws)).account,
    refuseIfKept,
    prepare,
    nothingLeft: () =>
      withDeadline(step.signal, TIME_FOR_AWS_TO_SETTLE, (signal) =>
        waitFor(
          `AWS to list nothing of ${name}`,
          whatIsLeft,
          { ...step, signal },
          { intervalMs: 2 * SECOND },
        ),
      ).then(() => forgetProvisioned(name)),
  };
}
