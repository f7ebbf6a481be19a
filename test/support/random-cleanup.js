// Cleans up random accounts, and holds each cleanup to its promises.
import { AccountInMemory, holds, isGlobal, REGIONS } from './account-in-memory.js';
import { randomAccount } from './random-account.js';
import { isOnlyElsewhere, isTarget, mayGo, mustGo } from './random-truth.js';

const nameOf = ({ id, owner }) => `${id} of ${owner.name ?? `run ${owner.run}`}`;

/** Returns how the cleanup of one account ended, and each promise that it broke. */
export async function cleanRandomAccount(product, seed, report) {
  const account = randomAccount(seed);
  const { selector, regions = REGIONS, isEverywhere } = account;
  const broken = [];
  let [writes, isChanged] = [0, false];

  const memory = new AccountInMemory(product, account, ({ removed = [], retagged, keys = [], isRemoval }) => {
    // AWS may refuse, but the product must not count on that.
    for (const resource of removed) {
      if (!mayGo(account, resource)) broken.push(`deleted ${nameOf(resource)}`);
      // IAM lets a role or a profile go while it is in use.
      const users = isGlobal(resource) ? memory.where((one) => holds(one, resource)) : [];
      for (const user of users.filter((one) => !mayGo(account, one)))
        broken.push(`deleted ${nameOf(resource)}, which ${nameOf(user)} uses`);
    }
    for (const key of keys) {
      const borrowers = isRemoval ? account.owners.filter(({ name }) => key.endsWith(`/${name}`)) : [];
      if (
        !(borrowers.length > 0 ? borrowers.some((one) => isTarget(account, one)) : mayGo(account, retagged))
      )
        broken.push(`changed ${key} on ${nameOf(retagged)}`);
    }
    writes++;
    // The deletions of the same wave have been sent by then.
    for (const { apply } of account.changes.filter(({ atWrite }) => atWrite === writes))
      queueMicrotask(() => {
        apply()?.();
        isChanged = true;
      });
  });
  const result = await memory.clean(product, { selector, regions, isEverywhere }, report);

  const isNeeded = ({ id }) =>
    result.kept.some((one) => one.id === id && one.why.startsWith('it is needed by'));
  const isUncovered = ({ kind }) => kind === account.denied && result.covered.gaps.length > 0;
  if (result.result === 'clean') {
    for (const resource of memory.where((one) => mustGo(account, one) && !isNeeded(one) && !isUncovered(one)))
      broken.push(`clean, but left ${nameOf(resource)}`);
    if (isOnlyElsewhere(account)) broken.push('clean, but the cluster is in another region');
  }
  return { broken, result, isChanged, account };
}

/** The totals for the seeds from `first` on. `deleted` is by kind, and `clean` by selector. */
export async function cleanRandomAccounts(product, first, count, onBroken = () => {}) {
  const totals = { broken: [], clean: {}, deleted: {}, changed: 0 };
  const tally = (counts, key) => (counts[key] = (counts[key] ?? 0) + 1);
  for (let seed = first; seed < first + count; seed++) {
    const { broken, result, isChanged, account } = await cleanRandomAccount(product, seed);
    totals.broken.push(...broken.map((text) => `seed ${seed}: ${text}`));
    if (broken.length > 0) onBroken(seed, broken, account);
    if (result.result === 'clean' && result.deleted.length > 0) tally(totals.clean, account.selector.by);
    for (const { kind } of result.deleted) tally(totals.deleted, kind);
    totals.changed += Number(isChanged);
  }
  return totals;
}
