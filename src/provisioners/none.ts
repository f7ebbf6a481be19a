import { InputError } from '../base/errors.js';
import type { Provisioner } from '../cluster/provisioner.js';
import type { ClusterRequest } from '../cluster/request.js';
import { variablesFor } from '../cluster/user-commands.js';
import { toYaml } from '../base/yaml.js';
import { suitePrefix } from '../identity/names.js';

function check({ leg, keepOnFailureMs }: ClusterRequest): void {
  if (suitePrefix(leg) === undefined)
    throw new InputError(
      `name is "${leg.name}", but with provisioner: none it must be free of the word suite, which ends the suite prefix.`,
    );
  if (keepOnFailureMs)
    throw new InputError(
      'The none provisioner does not take keep-on-failure. Use keep-for, and put $E2E_TAGS on the clusters.',
    );
}

/** For a suite that makes all its own clusters. */
export const none: Provisioner = {
  name: 'none',
  takes: [],
  stages(request) {
    check(request);
    return Promise.resolve([]);
  },
  plan: (request) => Promise.resolve(toYaml({ env: variablesFor(request, 'suite') })),
  up: () =>
    Promise.reject(
      new InputError('provisioner: none makes nothing. It is for run, e2e.yml and the root action.'),
    ),
};
