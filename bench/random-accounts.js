import { loadSource } from '../scripts/load-source.js';
import { AccountInMemory } from '../test/support/account-in-memory.js';
import { cleanRandomAccounts } from '../test/support/random-cleanup.js';

const sum = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);

/** The property test of `npm test`, with many more seeds. */
export async function* randomAccounts() {
  const product = await loadSource(
    'aws/errors',
    'cleanup/cleanup',
    'identity/tags',
    'inventory/kinds/eks/cluster',
    'inventory/kinds/index',
  );
  await AccountInMemory.install(product);
  const count = Number(process.env.RANDOM_ACCOUNTS ?? 100_000);
  const { broken, clean, deleted, changed } = await cleanRandomAccounts(product, 1, count);
  for (const text of broken.slice(0, 100)) console.error(text);
  yield {
    figure: `${count} accounts, ${changed} changed during the sweep, ${sum(clean)} clean, ${sum(deleted)} resources deleted, ${broken.length} promises broken`,
    target: 'none broken',
    isMet: broken.length === 0,
  };
}
