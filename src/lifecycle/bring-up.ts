import type { ConnectAws } from '../aws/client.js';
import type { Settings } from '../base/options.js';
import type { ProvisionClients, Provisioned } from '../cluster/provisioner.js';
import type { Examined } from '../diagnosis/examined.js';
import { checkPhases } from '../phases/runner/needs.js';
import type { ValidateOptions } from '../phases/runner/options.js';
import { runPhases, type ValidateResult } from '../phases/runner/validate.js';
import { clusterApi } from '../provisioners/cluster-api/index.js';
import type { ProvisionOptions } from '../provisioners/cluster-api/options.js';
import { openCluster } from '../provisioners/index.js';
import type { Context, StepResult } from '../report/events.js';
import { rootActionOptions } from './options.js';

export type LifecycleOptions = ProvisionOptions &
  Omit<Settings<typeof rootActionOptions>, keyof ProvisionOptions | 'runId' | 'name'> &
  Pick<Examined, 'isTemporary'>;

export interface BroughtUp {
  /** The host first. */
  clusters: Provisioned[];
  phases: StepResult[];
  passed: boolean;
}

/** Runs the phases on any provisioner's cluster. */
export const validate = (
  options: ValidateOptions,
  connectAws: ConnectAws,
  context: Context,
): Promise<ValidateResult> => runPhases(options, { connectAws, open: openCluster }, context);

/** Provisions and validates each cluster in turn, and stops at the first phase that fails. */
export async function bringUp(
  options: LifecycleOptions,
  clients: ProvisionClients,
  context: Context,
): Promise<BroughtUp> {
  const up: BroughtUp = { clusters: [], phases: [], passed: true };
  const phases = options.phases.filter((phase) => phase !== 'deletion');
  if (phases.length > 0) checkPhases({ ...options, phases });
  for (const stage of await clusterApi.stages(options, context)) {
    const cluster = await clusterApi.up(stage, clients, context);
    up.clusters.push(cluster);
    if (phases.length > 0) await validateInto(up, cluster, phases, options, clients, context);
    if (!up.passed) break;
  }
  return up;
}

export async function validateInto(
  up: BroughtUp,
  cluster: Provisioned,
  phases: string[],
  options: LifecycleOptions,
  clients: ProvisionClients,
  context: Context,
): Promise<void> {
  const validated = await validate({ ...options, ...cluster, phases }, clients.connectAws, context);
  up.phases.push(...validated.phases);
  up.passed &&= validated.result === 'passed';
}
