import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { ROOT } from './paths.js';
import { temporaryFolder } from './processes.js';
import { UPSTREAM_CRDS } from './sandbox.js';

const SCHEMA = UPSTREAM_CRDS && join(UPSTREAM_CRDS, 'eksctl', 'schema.json');

/** Its definitions of objects have no `type`, and zod would take anything for them. */
const typed = (_key, value) => (value?.preferredOrder ? { ...value, type: 'object' } : value);

/** eksctl's own JSON schema, which this repository does not carry. */
export const eksctlSchema =
  SCHEMA && existsSync(SCHEMA)
    ? z.fromJSONSchema(JSON.parse(readFileSync(SCHEMA, 'utf8'), typed))
    : undefined;
export const NO_SCHEMA = !eksctlSchema && "UPSTREAM_CRDS does not name a folder with eksctl's schema";

/** eksctl's own examples, likewise. */
export const EXAMPLES = join(
  process.env.UPSTREAM_TEMPLATES ?? join(ROOT, '..', 'shared', 'templates'),
  'eksctl',
);
export const NO_EXAMPLES =
  !existsSync(EXAMPLES) && "UPSTREAM_TEMPLATES does not name a folder with eksctl's examples";

export const HEAD = 'apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\n';

export function fileWith(content) {
  const path = join(temporaryFolder(), 'cluster.yaml');
  writeFileSync(path, content);
  return path;
}
