import { allow, policyOf, type Policy, type Statement } from '../aws/policy.js';
import { TAG } from '../identity/tags.js';
import { BOOTSTRAP_SECRET_PREFIX } from './kinds/secrets-manager/bootstrap-secret.js';
import { KUBECONFIG_SECRET_PREFIX } from './kinds/secrets-manager/kubeconfig-secret.js';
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
const LIMITED = KINDS.flatMap(({ limits }) => limits?.actions ?? []);
const isRead = (action: string): boolean => /:(Describe|List|Get)/.test(action);
const SECRET_DELETION = 'secretsmanager:DeleteSecret';

/**
 * Allows the deletions that can be limited by tag, for what has a tag with this key. A condition cannot match
 * part of a key, so it cannot be `kubernetes.io/cluster/<any name>`.
 */
export const deleteIfTagged = (name: string, key: string, among = /./): Statement =>
  allow(
    name,
    LIMITED.filter((action) => among.test(action)),
    '*',
    { Null: { [`aws:ResourceTag/${key}`]: 'false' } },
  );

/** In EC2, a tag condition would deny the untagged things in a VPC, which have to go too. */
export const cleanupPolicy: Policy = policyOf(
  allow('List', ACTIONS.filter(isRead)),
  allow(
    'Delete',
    ACTIONS.filter((action) => !isRead(action) && action !== SECRET_DELETION && !LIMITED.includes(action)),
  ),
  allow(
    'Secrets',
    [SECRET_DELETION],
    [BOOTSTRAP_SECRET_PREFIX, KUBECONFIG_SECRET_PREFIX].map(
      (prefix) => `arn:*:secretsmanager:*:*:secret:${prefix}*`,
    ),
  ),
  deleteIfTagged('Runs', TAG.run),
  deleteIfTagged('Eksctls', 'alpha.eksctl.io/cluster-name', /^(cloudformation|eks|iam|sqs):/),
  deleteIfTagged('Karpenters', 'eks:eks-cluster-name', /InstanceProfile$/),
  allow(
    'ByName',
    KINDS.flatMap(({ limits }) => (limits?.untagged ? limits.actions : [])),
    KINDS.flatMap(({ limits }) => limits?.untagged ?? []).map((arn) => `arn:*:${arn}`),
  ),
);
