// What account-in-memory.js needs of the product. It is handed in, since the benchmark has to bundle it first.
export { AwsError } from '../../src/aws/errors.js';
export { cleanAccount } from '../../src/cleanup/cleanup.js';
export { NAMED_FOR } from '../../src/identity/tags.js';
export { eksClusterNames } from '../../src/inventory/kinds/eks/cluster.js';
export { KINDS } from '../../src/inventory/kinds/index.js';
