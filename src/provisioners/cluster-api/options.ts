import { commandLine } from '../../base/command-line.js';
import { InputError } from '../../base/errors.js';
import type { Options, Settings } from '../../base/options.js';
import { duration, files, integer, matching, oneOf, parsed, text } from '../../base/values.js';
import {
  commonOptions,
  dryRunOption,
  githubTokenOption,
  keepOnFailureOption,
  legName,
  managementContextOption,
  namespaceOption,
  objectName,
  runIdValue,
  timeLimit,
} from '../../cluster/options.js';
import { clusterName, CONTROL_PLANES, type Leg } from '../../identity/names.js';
import { tagsToAdd } from '../../identity/tag-values.js';
import { templateOptions } from './own-template/options.js';
import {
  DEFAULTS,
  OLDEST_MINOR,
  parseKubernetesVersion,
  suitsBuiltInTemplates,
  type KubernetesVersion,
} from './version.js';

export const clusterOptions = {
  'control-plane': {
    description:
      '`standalone` runs the control plane on EC2 machines, and `hosted` as pods in another cluster.',
    value: oneOf(CONTROL_PLANES),
    default: 'standalone',
  },
  host: {
    description: "The name of a hosted cluster's host. By default it is this job's standalone cluster.",
    value: objectName,
  },
  'management-kubeconfig': {
    description:
      "The cluster that is to hold a standalone Cluster object, or that holds the host's. By default it is a kind cluster on this machine.",
    value: text,
  },
  'management-context': managementContextOption,
  namespace: namespaceOption,
  'run-id': {
    description: 'Names and tags everything that is made. Outside a workflow a fresh one is chosen.',
    value: runIdValue,
    fallbacks: ['GITHUB_RUN_ID'],
  },
  name: {
    description: 'Tells the jobs of one run apart. Each leg of a matrix needs its own.',
    value: legName,
    default: 'default',
  },
  'matrix-size': {
    description:
      "The number of jobs in this job's matrix, which an action fills in. With more than one, `name` is required.",
    value: integer(0, 100_000),
    actionDefault: '${{ strategy.job-total }}',
  },
  // These have no `default`, since a template has to know whether they were given.
  'kubernetes-version': {
    description: `The Kubernetes version. The built-in templates need one from 1.${OLDEST_MINOR} on that k0s has released. By default it is \`${DEFAULTS.version.k0s}\`.`,
    value: parsed(parseKubernetesVersion, 'a version such as v1.36.3 or v1.36.3+k0s.2'),
  },
  'control-plane-replicas': {
    description: `How many control-plane machines or pods. By default it is ${DEFAULTS.replicas}.`,
    value: integer(1, 9),
  },
  workers: {
    description: `How many worker machines. By default it is ${DEFAULTS.workers}.`,
    value: integer(0, 500),
  },
  'instance-type': {
    description:
      'The EC2 instance type. By default it is `t3.xlarge` for a standalone cluster and `t3.medium` for a hosted one.',
    value: matching(/^[a-z][a-z0-9-]*\.[a-z0-9-]+$/, 'an EC2 instance type such as t3.large'),
  },
  ...templateOptions,
  'extra-tags': { description: 'More AWS tags, as a list of `key=value`.', value: tagsToAdd },
  ttl: {
    description: 'After this long the cluster counts as abandoned, whatever GitHub says of its run.',
    value: duration(3650),
    default: '6h',
  },
  'keep-for': { description: 'Have every cleanup spare the cluster for this long.', value: duration(3650) },
  'keep-on-failure': keepOnFailureOption,
  'quota-wait': {
    description: 'How long to wait for room in the quotas.',
    value: duration(5, 0),
    default: '10m',
  },
  'github-token': githubTokenOption(
    "Lifts GitHub's limit on anonymous calls while tools and providers are downloaded.",
  ),
} satisfies Options;

export const provisionOptions = {
  ...clusterOptions,
  'dry-run': dryRunOption(
    'Print the manifests as YAML and make nothing. For a standalone cluster this contacts nothing.',
  ),
  ...commonOptions,
  timeout: {
    description: 'How long the cluster may take to become ready.',
    value: timeLimit,
    default: '40m',
  },
} satisfies Options;

export interface ProvisionOptions extends Omit<Settings<typeof provisionOptions>, 'runId' | 'name'> {
  leg: Leg;
  region: string;
  /** `kubernetes-version`. */
  version?: KubernetesVersion;
  /** Those of `variables` that are secret whatever they are called. */
  secretNames?: string[];
  /** Where a template's variables come from, after `variables`. */
  env?: NodeJS.ProcessEnv;
}

export const hostOptions = {
  'host-template': {
    description: "With `control-plane: hosted`, `template` is the hosted cluster's, and this is its host's.",
    value: files,
  },
  'host-addons': {
    description: "With `control-plane: hosted`, `addons` are the hosted cluster's, and these are its host's.",
    value: files,
  },
} satisfies Options;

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
