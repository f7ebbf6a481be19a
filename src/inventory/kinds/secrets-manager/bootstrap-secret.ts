import { DeleteSecretCommand, ListSecretsCommand } from '@aws-sdk/client-secrets-manager';
import { allPages } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import type { Kind } from '../../resource.js';

/** The AWS provider passes user data through secrets under this prefix, and leaves them if a machine never boots. */
export const BOOTSTRAP_SECRET_PREFIX = 'aws.cluster.x-k8s.io/';

export const bootstrapSecret: Kind<{ arn: string }> = {
  name: 'bootstrap-secret',
  scope: 'regional',
  arnTypes: [`secretsmanager:secret:${BOOTSTRAP_SECRET_PREFIX}`],
  actions: ['secretsmanager:ListSecrets', 'secretsmanager:DeleteSecret'],
  listsLate: true,

  async list(aws) {
    const secrets = await allPages(async (NextToken) => {
      const Filters = [{ Key: 'name' as const, Values: [BOOTSTRAP_SECRET_PREFIX] }];
      const answer = await aws.secrets(new ListSecretsCommand({ NextToken, MaxResults: 100, Filters }));
      return [answer.SecretList, answer.NextToken];
    });
    return secrets
      .filter(({ Name, DeletedDate }) => Name?.startsWith(BOOTSTRAP_SECRET_PREFIX) && !DeletedDate)
      .map(({ Name = '', ARN = '', Tags }) => ({
        kind: this.name,
        id: `secret/${Name}`,
        tags: fromAwsTags(Tags),
        details: { arn: ARN },
      }));
  },

  remove: (aws, { details }) =>
    aws.secrets(new DeleteSecretCommand({ SecretId: details?.arn, ForceDeleteWithoutRecovery: true })),
};
