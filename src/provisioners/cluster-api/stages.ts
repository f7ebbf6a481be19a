import { InputError } from '../../base/errors.js';
import type { Settings } from '../../base/options.js';
import type { Context } from '../../report/events.js';
import { hostOptions, type ProvisionOptions } from './options.js';
import { checkedManifests } from './provision.js';

/** Unless one is named, a hosted cluster's host is made first. */
export function stagesOf(
  options: ProvisionOptions & Settings<typeof hostOptions>,
  context: Context,
): ProvisionOptions[] {
  const needsHost = options.controlPlane === 'hosted' && options.host === undefined;
  if (options.host !== undefined && options.managementKubeconfig === undefined) {
    throw new InputError(
      "host needs management-kubeconfig: the cluster that holds the host's Cluster object.",
    );
  }
  const { hostTemplate: template, hostAddons: addons } = options;
  if ((template ?? addons) && !needsHost)
    throw new InputError(
      `host-${template ? 'template' : 'addons'} is only for control-plane: hosted with no host.`,
    );
  const naming = template ? {} : { variableFiles: undefined, nameVariable: undefined };
  // With a management cluster that lives on, the controllers to choose are those of the host.
  const installing =
    options.managementKubeconfig === undefined ? {} : { setup: undefined, providers: undefined };
  const stages: ProvisionOptions[] = needsHost
    ? [{ ...options, ...installing, ...naming, controlPlane: 'standalone', template, addons }, options]
    : [options];
  // A mistake in the second must not show only once the first has been made.
  for (const stage of stages) checkedManifests(stage, context);
  return stages;
}
