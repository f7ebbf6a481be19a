import { InputError } from '../base/errors.js';
import type { ProvisionOptions } from '../provisioners/cluster-api/options.js';
import {
  provision,
  checkedManifests,
  type ProvisionClients,
  type Provisioned,
} from '../provisioners/cluster-api/provision.js';
import type { Context, StepResult } from '../report/events.js';
import { checkPhases } from '../phases/runner/options.js';
import type { PhaseName, PhaseSettings } from '../phases/runner/phase.js';
import { validate } from '../phases/runner/validate.js';

export interface LifecycleOptions extends ProvisionOptions, PhaseSettings {
  phases: PhaseName[];
  /** The template of the host that is made first. `template` is then the hosted cluster's. */
  hostTemplate?: string[];
  hostAddons?: string[];
  /** Unless it is kept, the cluster goes when the command or the job ends. */
  isTemporary?: boolean;
}

export interface BroughtUp {
  /** The host first. */
  clusters: Provisioned[];
  phases: StepResult[];
  passed: boolean;
}

/** What each cluster is provisioned with. Unless one is named, a hosted cluster's host is made first. */
export function stagesOf(options: LifecycleOptions, context: Context): ProvisionOptions[] {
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

/** Provisions and validates each cluster in turn, and stops at the first phase that fails. */
export async function bringUp(
  options: LifecycleOptions,
  clients: ProvisionClients,
  context: Context,
): Promise<BroughtUp> {
  const up: BroughtUp = { clusters: [], phases: [], passed: true };
  const phases = options.phases.filter((phase) => phase !== 'deletion');
  if (phases.length > 0) checkPhases({ ...options, phases });
  for (const stage of stagesOf(options, context)) {
    const cluster = await provision(stage, clients, context);
    up.clusters.push(cluster);
    if (phases.length > 0) await validateInto(up, cluster, phases, options, clients, context);
    if (!up.passed) break;
  }
  return up;
}

export async function validateInto(
  up: BroughtUp,
  cluster: Provisioned,
  phases: PhaseName[],
  options: LifecycleOptions,
  clients: ProvisionClients,
  context: Context,
): Promise<void> {
  const validated = await validate({ ...options, ...cluster, phases }, clients.connectAws, context);
  up.phases.push(...validated.phases);
  up.passed &&= validated.result === 'passed';
}
