import { expect, test } from '@jest/globals';
import { AccountInMemory } from '../support/account-in-memory.js';
import * as product from '../support/product-in-memory.js';
import { cleanRandomAccounts } from '../support/random-cleanup.js';

const sum = (counts) => Object.values(counts).reduce((a, b) => a + b);

test('in random accounts nothing of a survivor is deleted or changed, and clean means that nothing of the target is left', async () => {
  await AccountInMemory.install(product);
  const { broken, clean, deleted, changed } = await cleanRandomAccounts(product, 1, 400);
  expect(broken).toEqual([]);
  // A cleanup that did nothing, or never said clean, would keep both promises too.
  expect(sum(clean)).toBeGreaterThan(150);
  expect(sum(deleted)).toBeGreaterThan(2000);
  expect(changed).toBeGreaterThan(100);
});

test.each([
  ["a machine with only a suite's tags stays when one of the suite's clusters is kept", [631, 765, 1710]],
  ["a machine with only a suite's tags stays while one of the suite's clusters is new", [2231, 2497]],
  ["a profile with our stack's role stays while a machine in another region uses it", [1166, 1620]],
  ['a VPC is as old as what lies in it, when EKS may not be asked whose that is', [8058]],
  ["a kept cluster's run tags stay on the subnet that it borrows", [8723]],
  ['a profile stays while other regions cannot be asked for its instances', [25159]],
  ["a keep tag beside only a suite's tags keeps all its clusters", [25481]],
  ["a run's kept cluster in a borrowed VPC stays, although it has a namesake", [33211, 38807]],
  ["a machine with a run's name stays when the cluster of that name and a domain is kept", [58741]],
  ["a keep tag counts that is put, during the sweep, on a role with only the cluster's plain name", [66627]],
  ["a sibling's later expiry on a borrowed subnet does not extend a cluster", [71414]],
  ['an eksctl cluster stays while a key pair with a keep tag may not be listed', [59570, 69720, 82642]],
  ['an eksctl cluster stays while a stack with a keep tag may not be read', [66734, 85523]],
  ["an EKS cluster's OIDC provider stays while EKS may not be listed", [72462]],
])('%s', async (_, seeds) => {
  await AccountInMemory.install(product);
  for (const seed of seeds) expect((await cleanRandomAccounts(product, seed, 1)).broken).toEqual([]);
});
