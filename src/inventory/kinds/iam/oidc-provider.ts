import {
  DeleteOpenIDConnectProviderCommand,
  GetOpenIDConnectProviderCommand,
  ListOpenIDConnectProvidersCommand,
} from '@aws-sdk/client-iam';
import { fromAwsTags } from '../../../aws/tags.js';
import type { Kind } from '../../resource.js';
import { iamKind } from './common.js';

export const oidcProvider: Kind = {
  ...iamKind,
  name: 'oidc-provider',
  arnTypes: ['iam:oidc-provider/'],
  actions: [
    'iam:ListOpenIDConnectProviders',
    'iam:GetOpenIDConnectProvider',
    'iam:DeleteOpenIDConnectProvider',
  ],
  limits: { actions: ['iam:DeleteOpenIDConnectProvider'] },
  inStack: { type: 'AWS::IAM::OIDCProvider' },

  async catalog(aws) {
    const { OpenIDConnectProviderList = [] } = await aws.iam(new ListOpenIDConnectProvidersCommand({}));
    return OpenIDConnectProviderList.map(({ Arn = '' }) => ({ id: Arn }));
  },

  async read(aws, id) {
    const { Tags, CreateDate } = await aws.iam(
      new GetOpenIDConnectProviderCommand({ OpenIDConnectProviderArn: id }),
    );
    return {
      kind: this.name,
      id,
      tags: fromAwsTags(Tags),
      createdAt: CreateDate?.getTime(),
      servesRegion: /\/oidc[.-]eks\.([a-z0-9-]+)\./.exec(id)?.[1],
      // An account can have only one, and IAM would let it go while every workflow signs in through it.
      obstacle: id.endsWith('/token.actions.githubusercontent.com')
        ? "is GitHub's provider, which the whole account shares"
        : undefined,
    };
  },

  remove: (aws, { id }) => aws.iam(new DeleteOpenIDConnectProviderCommand({ OpenIDConnectProviderArn: id })),
};
