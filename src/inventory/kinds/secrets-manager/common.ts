import { DeleteSecretCommand, ListSecretsCommand } from '@aws-sdk/client-secrets-manager';
import { allPages } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import type { Kind } from '../../resource.js';

/** Only secrets under a known prefix are ever deleted. Any other may hold what cannot be made again. */
export const secretKind = (name: string, prefix: string): Kind<{ arn: string }> => ({
  name,
  scope: 'regional',
  arnTypes: [`secretsmanager:secret:${prefix}`],
  actions: ['secretsmanager:ListSecrets', 'secretsmanager:DeleteSecret'],
  listsLate: true,

  async list(aws) {
    const secrets = await allPages(async (NextToken) => {
      const Filters = [{ Key: 'name' as const, Values: [prefix] }];
      const answer = await aws.secrets(new ListSecretsCommand({ NextToken, MaxResults: 100, Filters }));
      return [answer.SecretList, answer.NextToken];
    });
    return secrets
      .filter(({ Name, DeletedDate }) => Name?.startsWith(prefix) && !DeletedDate)
      .map(({ Name = '', ARN = '', Tags }) => ({
        kind: name,
        id: `secret/${Name}`,
        tags: fromAwsTags(Tags),
        details: { arn: ARN },
      }));
  },

  remove: (aws, { details }) =>
    aws.secrets(new DeleteSecretCommand({ SecretId: details?.arn, ForceDeleteWithoutRecovery: true })),
});
