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
  expect(sum(clean)).toBeGreaterThan(250);
  expect(sum(deleted)).toBeGreaterThan(2000);
  expect(changed).toBeGreaterThan(100);
});
