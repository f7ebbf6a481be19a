import { secretKind } from './common.js';

/** The AWS provider passes user data through secrets under this prefix, and leaves them if a machine never boots. */
export const BOOTSTRAP_SECRET_PREFIX = 'aws.cluster.x-k8s.io/';

export const bootstrapSecret = secretKind('bootstrap-secret', BOOTSTRAP_SECRET_PREFIX);
