import type { Rules } from '../rule.js';
import { ApiError } from '../wire.js';
import { arnOf, conflict, noSuchEntity, paged, rule, showProfile, withTags, type Iam } from './model.js';

/** Instance profiles. moto is told of each, as its EC2 looks them up. */
export function profileRules({ roles, profiles }: Iam): Rules {
  return {
    ...profiles.tagRules('InstanceProfile'),
    CreateInstanceProfile: rule(async (context) => {
      const { region, param } = context;
      const profile = profiles.add(context, param('InstanceProfileName'), {});
      await region.moto.ask('iam', region.name, 'CreateInstanceProfile', {
        InstanceProfileName: profile.name,
        Path: profile.path,
      });
      return { InstanceProfile: withTags(showProfile(profile), profile) };
    }),
    GetInstanceProfile: rule((context) => {
      const profile = profiles.named(context);
      return { InstanceProfile: withTags(showProfile(profile), profile) };
    }),
    ListInstanceProfiles: rule((context) =>
      paged(context, 'InstanceProfiles', profiles.under(context), arnOf, showProfile),
    ),
    AddRoleToInstanceProfile: rule((context) => {
      const profile = profiles.named(context);
      if (profile.role) throw new ApiError('LimitExceeded', 'An instance profile holds one role.', 409);
      profile.role = roles.named(context);
      return {};
    }),
    RemoveRoleFromInstanceProfile: rule((context) => {
      const [profile, role] = [profiles.named(context), roles.named(context)];
      if (profile.role !== role)
        throw noSuchEntity(`The role ${role.name} in the instance profile ${profile.name}`);
      profile.role = undefined;
      return {};
    }),
    DeleteInstanceProfile: rule(async (context) => {
      const [{ region }, profile] = [context, profiles.named(context)];
      if (profile.role)
        throw conflict('Cannot delete entity, must remove roles from instance profile first.');
      await region.moto.ask('iam', region.name, 'DeleteInstanceProfile', {
        InstanceProfileName: profile.name,
      });
      profiles.remove(profile);
      return {};
    }),
  };
}
