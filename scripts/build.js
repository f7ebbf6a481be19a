import { join } from 'node:path';
import { bundle, root } from './bundle.js';

await bundle(process.argv[2] ?? join(root, 'dist'));
