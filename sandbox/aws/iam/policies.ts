import { indexBy } from '../../../src/base/lists.js';
import type { RuleContext, Rules } from '../rule.js';
import { AWS_MANAGED } from '../settings.js';
import { ApiError, notModelled, type Xml } from '../wire.js';
import {
  arnOf,
  conflict,
  noSuchEntity,
  paged,
  rule,
  summary,
  withTags,
  type Iam,
  type Policy,
  type Role,
} from './model.js';

/** The account's own managed policies. */
export function policyRules({ roles, policies }: Iam): Rules {
  const attachments = (): Map<string, Role[]> => indexBy(roles.values(), ({ attached }) => [...attached]);
  const uses = (policy: Policy, index = attachments()): number =>
    (index.get(policy.arn)?.length ?? 0) + policy.users.size;
  const show = (policy: Policy, index = attachments()): Xml => ({
    ...summary('Policy', policy),
    DefaultVersionId: policy.defaultVersion,
    AttachmentCount: String(uses(policy, index)),
    IsAttachable: 'true',
    UpdateDate: policy.created,
  });
  const showFully = (policy: Policy): Xml => ({
    Policy: withTags({ ...show(policy), Description: policy.description }, policy),
  });
  const showVersion = (policy: Policy, VersionId: string): Xml => ({
    VersionId,
    IsDefaultVersion: String(VersionId === policy.defaultVersion),
    CreateDate: policy.created,
  });
  const versionOf = (context: RuleContext): [Policy, string] => {
    const [policy, id] = [policies.named(context), context.param('VersionId')];
    if (!policy.versions.has(id)) throw noSuchEntity(`The version ${id} of ${policy.arn}`);
    return [policy, id];
  };

  return {
    ...policies.tagRules('Policy'),
    CreatePolicy: rule((context) =>
      showFully(
        policies.add(context, context.param('PolicyName'), {
          description: context.param('Description') || undefined,
          versions: new Map([['v1', context.param('PolicyDocument')]]),
          defaultVersion: 'v1',
          versionsMade: 1,
          users: new Set(),
        }),
      ),
    ),
    GetPolicy: rule((context) => {
      const Arn = context.param('PolicyArn');
      return Arn.startsWith(AWS_MANAGED)
        ? { Policy: { Arn, PolicyName: Arn.replace(/.*\//, '') } }
        : showFully(policies.named(context));
    }),
    ListPolicies: rule((context) => {
      if (context.param('Scope') !== 'Local') throw notModelled('ListPolicies with a scope other than Local');
      const index = attachments();
      const listed = policies
        .under(context)
        .filter((policy) => context.param('OnlyAttached') !== 'true' || uses(policy, index) > 0);
      return paged(context, 'Policies', listed, arnOf, (policy) => show(policy, index));
    }),
    DeletePolicy: rule((context) => {
      const policy = policies.named(context);
      if (uses(policy) > 0) throw conflict('Cannot delete a policy attached to entities.');
      if (policy.versions.size > 1)
        throw conflict('This policy has more than one version. Delete the others first.');
      policies.remove(policy);
      return {};
    }),
    ListEntitiesForPolicy: rule((context) => {
      const [policy, filter] = [policies.named(context), context.param('EntityFilter')];
      const holders = ['', 'Role'].includes(filter) ? (attachments().get(policy.arn) ?? []) : [];
      const users = ['', 'User'].includes(filter) && context.param('Marker') === '' ? [...policy.users] : [];
      return {
        ...paged(context, 'PolicyRoles', holders, arnOf, ({ name, id }) => ({ RoleName: name, RoleId: id })),
        PolicyUsers: { member: users.map((UserName) => ({ UserName })) },
        PolicyGroups: '',
      };
    }),
    AttachUserPolicy: rule(async (context) => {
      const [{ region }, UserName] = [context, context.param('UserName')];
      await region.moto.ask('iam', region.name, 'GetUser', { UserName });
      policies.named(context).users.add(UserName);
      return {};
    }),
    DetachUserPolicy: rule((context) => {
      if (!policies.named(context).users.delete(context.param('UserName')))
        throw noSuchEntity('The attachment');
      return {};
    }),

    CreatePolicyVersion: rule((context) => {
      const policy = policies.named(context);
      if (policy.versions.size >= 5)
        throw new ApiError('LimitExceeded', 'A managed policy can have up to 5 versions.', 409);
      const id = `v${++policy.versionsMade}`;
      policy.versions.set(id, context.param('PolicyDocument'));
      if (context.param('SetAsDefault') === 'true') policy.defaultVersion = id;
      return { PolicyVersion: showVersion(policy, id) };
    }),
    GetPolicyVersion: rule((context) => {
      const [policy, id] = versionOf(context);
      return {
        PolicyVersion: {
          ...showVersion(policy, id),
          Document: encodeURIComponent(policy.versions.get(id) ?? ''),
        },
      };
    }),
    ListPolicyVersions: rule((context) => {
      const policy = policies.named(context);
      return paged(context, 'Versions', [...policy.versions.keys()], String, (id) => showVersion(policy, id));
    }),
    DeletePolicyVersion: rule((context) => {
      const [policy, id] = versionOf(context);
      if (id === policy.defaultVersion) throw conflict('Cannot delete the default version of a policy.');
      policy.versions.delete(id);
      return {};
    }),
  };
}
