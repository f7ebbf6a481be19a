import type { Rules } from '../rule.js';
import { valuesOf } from '../wire.js';
import { rule, withTags, type Iam } from './model.js';

/** OpenID Connect providers. Nothing ever blocks the deletion of one. */
export function providerRules({ providers }: Iam): Rules {
  return {
    ...providers.tagRules('OpenIDConnectProvider'),
    CreateOpenIDConnectProvider: rule((context) => {
      // eksctl names the port, and then looks for an ARN without it.
      const Url = context.param('Url').replace(/^https:\/\/|:443(?=\/|$)/g, '');
      const listed = (name: string): { member: string[] } => ({
        member: valuesOf(context.call.params, new RegExp(`^${name}\\.member\\.`)),
      });
      const provider = providers.add(context, Url, {
        details: { Url, ClientIDList: listed('ClientIDList'), ThumbprintList: listed('ThumbprintList') },
      });
      return withTags({ OpenIDConnectProviderArn: provider.arn }, provider);
    }),
    GetOpenIDConnectProvider: rule((context) => {
      const provider = providers.named(context);
      return withTags({ ...provider.details, CreateDate: provider.created }, provider);
    }),
    ListOpenIDConnectProviders: rule(() => ({
      OpenIDConnectProviderList: { member: [...providers.keys()].map((Arn) => ({ Arn })) },
    })),
    DeleteOpenIDConnectProvider: rule((context) => {
      providers.remove(providers.named(context));
      return {};
    }),
  };
}
