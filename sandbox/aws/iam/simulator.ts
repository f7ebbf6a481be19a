import type { Rules } from '../rule.js';
import { ApiError, notModelled, valuesOf } from '../wire.js';
import { decide, statementsIn } from './evaluate.js';
import { noSuchEntity, paged, rule, type Iam } from './model.js';

/** The policy simulator, for a role whose policies are the account's own. */
export function simulatorRules({ roles, policies }: Iam): Rules {
  return {
    SimulatePrincipalPolicy: rule((context) => {
      const { param, call } = context;
      if (!param('PolicySourceArn').includes(':role/')) throw notModelled('simulating anything but a role');
      const role = [...roles.values()].find(({ arn }) => arn === param('PolicySourceArn'));
      if (!role) throw noSuchEntity(`The role ${param('PolicySourceArn')}`);
      const managed = [...role.attached].map((arn) => {
        const policy = policies.get(arn);
        const document = policy?.versions.get(policy.defaultVersion);
        if (document === undefined) throw notModelled(`the statements of ${arn}`);
        return document;
      });
      const statements = [...[...role.inline.values()].map(decodeURIComponent), ...managed].flatMap(
        statementsIn,
      );

      const actions = valuesOf(call.params, /^ActionNames\.member\./);
      if (actions.some((action) => action.includes('*')))
        throw new ApiError('InvalidInput', 'An action name cannot have a wildcard.');
      if (param('ResourceArns.member.2') !== '') throw notModelled('simulating several resources at once');
      const resource = param('ResourceArns.member.1') || '*';
      const entries = [...call.params].flatMap(([name, key]) =>
        name.endsWith('.ContextKeyName')
          ? [[key, param(name.replace(/Name$/, 'Values.member.1'))] as const]
          : [],
      );
      return paged(context, 'EvaluationResults', actions, String, (action) => ({
        EvalActionName: action,
        EvalResourceName: resource,
        EvalDecision: decide(statements, { action, resource, context: Object.fromEntries(entries) }),
      }));
    }),
  };
}
