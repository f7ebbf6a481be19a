import { allow, policyOf, type Policy } from '../aws/policy.js';
import { BOOTSTRAP_SECRET_PREFIX } from './kinds/secrets-manager/bootstrap-secret.js';
import { KINDS } from './kinds/index.js';
import { OTHER_REGIONS_ACTIONS } from './other-regions.js';
import { TAG_INDEX_ACTIONS } from './tag-index.js';
import { UNSUPPORTED_ACTIONS } from './unsupported.js';

const ACTIONS = [
  ...KINDS.flatMap(({ actions, tagging }) => [...actions, ...(tagging?.actions ?? [])]),
  ...TAG_INDEX_ACTIONS,
  ...UNSUPPORTED_ACTIONS,
  ...OTHER_REGIONS_ACTIONS,
];
const isRead = (action: string): boolean => /:(Describe|List|Get)/.test(action);
const SECRET_DELETION = 'secretsmanager:DeleteSecret';

/** A tag condition on the deletions would deny the untagged things in a VPC, which have to go too. */
export const cleanupPolicy: Policy = policyOf(
  allow('List', ACTIONS.filter(isRead)),
  allow(
    'Delete',
    ACTIONS.filter((action) => !isRead(action) && action !== SECRET_DELETION),
  ),
  allow(
    'DeleteBootstrapSecrets',
    [SECRET_DELETION],
    `arn:*:secretsmanager:*:*:secret:${BOOTSTRAP_SECRET_PREFIX}*`,
  ),
);
