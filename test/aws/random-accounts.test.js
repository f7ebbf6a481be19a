import { expect, test } from '@jest/globals';
import { AwsError } from '../../src/aws/errors.js';
import { cleanup } from '../../src/lifecycle/cleanup.js';
import { KINDS } from '../../src/inventory/kinds/index.js';
import { cleanRandomAccounts, useMemory } from '../support/account-in-memory.js';

test('in random accounts nothing of a survivor is deleted or changed, and clean means that nothing of the target is left', async () => {
  useMemory({ KINDS });
  // With no kind on the path, no program is started.
  process.env.PATH = '';
  const { broken, clean, deleted, changed } = await cleanRandomAccounts({ cleanup, AwsError }, 1, 400);
  expect(broken).toEqual([]);
  // A cleanup that did nothing, or never said clean, would keep both promises too.
  expect(clean).toBeGreaterThan(250);
  expect(deleted).toBeGreaterThan(2000);
  expect(changed).toBeGreaterThan(100);
});
