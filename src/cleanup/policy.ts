import { unique } from '../base/lists.js';
import { BOOTSTRAP_SECRET_PREFIX } from '../inventory/kinds/secrets-manager/bootstrap-secret.js';
import { KINDS } from '../inventory/kinds/index.js';
import { OTHER_REGIONS_ACTIONS } from '../inventory/other-regions.js';
import { RETAGGING_ACTIONS } from '../inventory/retagging.js';
import { TAG_INDEX_ACTIONS } from '../inventory/tag-index.js';
import { UNSUPPORTED_ACTIONS } from '../inventory/unsupported.js';

export interface Statement {
  Sid: string;
  Effect: 'Allow';
  Action: string[];
  Resource: string;
  Condition?: object;
}

export interface Policy {
  Version: '2012-10-17';
  Statement: Statement[];
}

export const allow = (Sid: string, actions: string[], Resource = '*', Condition?: object): Statement => ({
  Sid,
  Effect: 'Allow',
  Action: unique(actions).sort(),
  Resource,
  ...(Condition && { Condition }),
});

export const policyOf = (...Statement: Statement[]): Policy => ({ Version: '2012-10-17', Statement });

const ACTIONS = [
  ...KINDS.flatMap(({ actions }) => actions),
  ...TAG_INDEX_ACTIONS,
  ...RETAGGING_ACTIONS,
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
