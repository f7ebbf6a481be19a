import { loadSource } from '../scripts/load-source.js';
import { cleanRandomAccounts, useMemory } from '../test/support/account-in-memory.js';

/** The property test of `npm test`, with many more seeds. */
export async function* randomAccounts() {
  const product = await loadSource('aws/errors', 'lifecycle/cleanup', 'inventory/kinds/index');
  useMemory(product);
  const [count, path] = [Number(process.env.RANDOM_ACCOUNTS ?? 100_000), process.env.PATH];
  // With no kind on the path, no program is started.
  process.env.PATH = '';
  const { broken, clean, deleted, changed } = await cleanRandomAccounts(product, 1, count);
  process.env.PATH = path;
  for (const text of broken.slice(0, 100)) console.error(text);
  yield {
    figure: `${count} accounts, ${changed} changed during the sweep, ${clean} clean, ${deleted} resources deleted, ${broken.length} promises broken`,
    target: 'none broken',
    isMet: broken.length === 0,
  };
}
