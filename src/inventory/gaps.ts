import type { AwsError } from '../aws/errors.js';
import { indexBy, present, unique } from '../base/lists.js';
import { kindOfId, KINDS } from './kinds/index.js';
import type { Listing } from './listing.js';
import { showsSign, type Kind, type Resource } from './resource.js';

export interface Shortfalls {
  /** With any, a scan is incomplete. */
  failures: AwsError[];
  /** Denials in services that a policy need not allow, and of which no selected cluster shows a sign. */
  gaps: AwsError[];
  /** For each such service that one does show a sign of, the actions that it takes. */
  needs: string[];
}

const serviceOf = (action: string): string => action.replace(/:.*/, '');

/** Sorts what could not be listed by whether the `reached` resources give a reason to think that something is there. */
export function shortfallsOf(listings: Listing[], reached: Resource[]): Shortfalls {
  const ids = new Set(reached.map(({ id }) => id));
  const failed = listings.flatMap(({ failures, refusals }) => [
    ...failures,
    ...[...refusals].flatMap(([id, error]) =>
      ids.has(id) ? present([kindOfId(id)]).map((kind) => [kind, error] as const) : [],
    ),
  ]);
  const signOf = (kind: Kind): Resource | undefined =>
    reached.find((one) => kindOfId(one.id) === kind || showsSign(one, kind.signs));
  const denied = failed.filter(([kind, error]) => kind.isOptional && error.trouble === 'denied');
  const shown = denied.flatMap(([kind, error]) =>
    present([signOf(kind)]).map((sign) => ({ kind, error, sign })),
  );

  const needs = [...indexBy(shown, ({ error }) => [serviceOf(error.action)])].map(([service, found]) => {
    const kinds =
      service === 'ec2'
        ? found.map(({ kind }) => kind)
        : KINDS.filter(({ actions: [first = ''] }) => serviceOf(first) === service);
    const actions = unique(kinds.flatMap((kind) => kind.actions)).filter(
      (action) => serviceOf(action) === service,
    );
    return `${found[0]?.sign.id ?? ''} shows that there is something in ${service}, which takes these actions: ${actions.join(', ')}`;
  });
  const isGap = (error: AwsError): boolean =>
    denied.some(([, one]) => one === error) && !shown.some((one) => one.error === error);
  const errors = unique(failed.map(([, error]) => error));
  return {
    failures: [
      ...errors.filter((error) => !isGap(error)),
      ...listings.flatMap(({ otherFailures }) => otherFailures),
    ],
    gaps: errors.filter(isGap),
    needs,
  };
}
