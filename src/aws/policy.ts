import { unique } from '../base/lists.js';

export interface Statement {
  Sid: string;
  Effect: 'Allow';
  Action: string[];
  Resource: string | string[];
  Condition?: Record<string, Record<string, string | string[]>>;
}

export interface Policy {
  Version: '2012-10-17';
  Statement: Statement[];
}

export const allow = (
  Sid: string,
  actions: string[],
  Resource: Statement['Resource'] = '*',
  Condition?: Statement['Condition'],
): Statement => ({
  Sid,
  Effect: 'Allow',
  Action: unique(actions).sort(),
  Resource,
  ...(Condition && { Condition }),
});

export const policyOf = (...Statement: Statement[]): Policy => ({ Version: '2012-10-17', Statement });

export const actionsOf = (service: string, ...operations: string[]): string[] =>
  operations.map((operation) => `${service}:${operation}`);

/** A service makes a role for itself, with the caller's rights, when an account first uses it. */
export const allowLinkedRoles = (Sid: string, ...services: string[]): Statement =>
  allow(Sid, ['iam:CreateServiceLinkedRole'], '*', {
    StringEquals: { 'iam:AWSServiceName': services.map((service) => `${service}.amazonaws.com`) },
  });
