const { default: Sequencer } = require('@jest/test-sequencer');

/** Those that mostly wait are spread among those that mostly compute. */
const SLOWEST = [
  'long/examples',
  'long/installs',
  'long/workflows',
  'long/changes',
  'long/hypershift',
  'main-job',
  'act',
  'random-accounts',
  'diagnosis-hosted',
  'own-commands',
  'kinds',
  'aws/kept',
  'other-clusters',
  'node-phases',
  'shared-management',
  'eksctl',
  'api-server',
];

const rankOf = ({ path }) => {
  const rank = SLOWEST.findIndex((name) => path.endsWith(`/${name}.test.js`));
  return rank === -1 ? SLOWEST.length + Number(path.includes('/quick/')) : rank;
};

/** On a new machine jest orders files by size, and the run would end with one long file going on alone. */
module.exports = class extends Sequencer {
  sort(tests) {
    return tests.toSorted((a, b) => rankOf(a) - rankOf(b));
  }
};
