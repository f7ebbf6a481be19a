import { unique } from '../base/lists.js';

export interface Statement {
  Sid: string;
  Effect: 'Allow';
  Action: string[];
  Resource: string | string[];
  Condition?: object;
}

export interface Policy {
  Version: '2012-10-17';
  Statement: Statement[];
}

export const allow = (
  Sid: string,
  actions: string[],
  Resource: Statement['Resource'] = '*',
  Condition?: object,
): Statement => ({
  Sid,
  Effect: 'Allow',
  Action: unique(actions).sort(),
  Resource,
  ...(Condition && { Condition }),
});

export const policyOf = (...Statement: Statement[]): Policy => ({ Version: '2012-10-17', Statement });
