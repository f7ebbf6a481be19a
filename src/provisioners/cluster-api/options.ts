import { commandLine } from '../../base/command-line.js';
import { InputError } from '../../base/errors.js';
import { clusterName, type ControlPlane, type Leg } from '../../identity/names.js';
import type { Tags } from '../../identity/tags.js';
import type { ProviderChoice } from './provider-choice.js';
import { OLDEST_MINOR, suitsBuiltInTemplates, type KubernetesVersion } from './version.js';

export interface ProvisionOptions {
  controlPlane: ControlPlane;
  leg: Leg;
  region: string;
  /** The host's cluster name. Absent: the leg's standalone cluster. */
  host?: string;
  /** For a hosted cluster, the cluster that holds its host's Cluster object. Absent: the leg's kind cluster. */
  managementKubeconfig?: string;
  namespace: string;
  /** These four are absent unless the user gave them. */
  version?: KubernetesVersion;
  controlPlaneReplicas?: number;
  workers?: number;
  instanceType?: string;
  /** The files of the user's own template. Absent: a built-in one. */
  template?: string | string[];
  /** Files to apply to the new cluster. */
  addons?: string[];
  variables?: Record<string, string>;
  /** Paths, by the name of the variable that holds their content. */
  variableFiles?: Record<string, string>;
  /** The template's own variable for the cluster's name. */
  nameVariable?: string;
  /** Those of `variables` that are secret whatever they are called. */
  secretNames?: string[];
  /** Where a template's variables come from, after `variables`. */
  env?: NodeJS.ProcessEnv;
  providers?: ProviderChoice;
  /** A shell command that installs the controllers, in place of `clusterctl init`. */
  setup?: string;
  extraTags: Tags;
  ttlMs: number;
  keepForMs?: number;
  keepOnFailureMs?: number;
  quotaWaitMs: number;
  accountId?: string;
  repository?: string;
  timeoutMs: number;
}

/** Refuses what can be refused without contacting anything, and returns the cluster's name. */
export function checkProvisionOptions(options: ProvisionOptions): string {
  const { controlPlane, leg, host, workers, template, setup, providers, version } = options;
  if (template === undefined && version && !suitsBuiltInTemplates(version))
    throw new InputError(
      `kubernetes-version is "${version.plain}", but it must be a version from 1.${OLDEST_MINOR} on that k0s has released, or come with your own template.`,
    );
  if (setup !== undefined && providers)
    throw new InputError('setup replaces clusterctl init, and so cannot be given with providers.');
  if (controlPlane === 'standalone' && host !== undefined)
    throw new InputError('host is only for control-plane: hosted.');
  if (controlPlane === 'hosted' && workers === 0 && template === undefined)
    throw new InputError('workers is 0, but a hosted cluster has no other nodes.');
  return clusterName(leg, controlPlane);
}

/** The command that removes what these options make. A management cluster that lives on would otherwise make it anew. */
export const cleanupCommandFor = ({ leg, region, managementKubeconfig, host }: ProvisionOptions): string =>
  commandLine('cleanup', {
    'run-id': leg.runId,
    name: leg.name,
    region,
    'management-kubeconfig': managementKubeconfig,
    host,
  });
