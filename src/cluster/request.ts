import { assignments } from '../base/assignments.js';
import { commandLine } from '../base/command-line.js';
import { HOUR } from '../base/duration.js';
import type { Options, Settings } from '../base/options.js';
import { duration, files, integer, matching, oneOf, parsed, text, words } from '../base/values.js';
import { CONTROL_PLANES, type Leg } from '../identity/names.js';
import { tagsToAdd } from '../identity/tag-values.js';
import { formatTime, LOCAL_REPOSITORY, TAG, type Tags } from '../identity/tags.js';
import type { Changes } from './changes.js';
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
} from './options.js';
import { DEFAULTS, OLDEST_MINOR, parseKubernetesVersion, type KubernetesVersion } from './version.js';

const TTL_HOURS = 6;

/** Every provisioner takes these. */
export const legOptions = {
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
  'extra-tags': { description: 'More AWS tags, as a list of `key=value`.', value: tagsToAdd },
  ttl: {
    description: 'After this long the cluster counts as abandoned, whatever GitHub says of its run.',
    value: duration(3650),
    default: `${TTL_HOURS}h`,
  },
  'keep-for': { description: 'Have every cleanup spare the cluster for this long.', value: duration(3650) },
  'keep-on-failure': keepOnFailureOption,
  'github-token': githubTokenOption(
    "Lifts GitHub's limit on anonymous calls while tools and providers are downloaded.",
  ),
} satisfies Options;

/** A provisioner names those of these that it takes, and the others are refused. */
export const sharedOptions = {
  'provisioner-args': {
    description:
      "More arguments for the provisioner's create command. They split at spaces and line breaks, except inside quotes.",
    value: words,
  },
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
  // These have no `default`, since a template has to know whether they were given.
  'kubernetes-version': {
    description: `The Kubernetes version. The built-in templates need one from 1.${OLDEST_MINOR} on that k0s has released. By default it is \`${DEFAULTS.version.k0s}\`. For eksctl only the minor version counts, as in \`1.34\`, and the default is eksctl's.`,
    value: parsed(parseKubernetesVersion, 'a version such as v1.36.3 or v1.36.3+k0s.2, or for eksctl 1.34'),
  },
  workers: {
    description: `How many worker machines. By default it is ${DEFAULTS.workers}.`,
    value: integer(0, 500),
  },
  'instance-type': {
    description:
      'The EC2 instance type. By default it is `t3.xlarge` for a standalone cluster, `t3.medium` for a hosted one and `t3.large` for eksctl.',
    value: matching(/^[a-z][a-z0-9-]*\.[a-z0-9-]+$/, 'an EC2 instance type such as t3.large'),
  },
  template: {
    description:
      "Your own Cluster API manifests or k0rdent ClusterDeployment, as a list of files, with clusterctl's `${VARIABLES}`. Or one ClusterConfig for eksctl.",
    value: files,
  },
  addons: {
    description:
      'Manifests to apply to the new cluster as soon as its API answers, such as a CNI, as a list of files.',
    value: files,
  },
  variables: {
    description:
      "Values for the template, `setup` and clusterctl, as a list of `NAME=value`. They beat the environment's.",
    value: assignments('value'),
    isSecret: true,
  },
  'secret-variables': {
    description: 'More of the same, whose values are hidden from all output.',
    value: assignments('value'),
    isSecret: true,
  },
  'quota-wait': {
    description: 'How long to wait for room in the quotas.',
    value: duration(5, 0),
    default: '10m',
  },
} satisfies Options;

/** What `provision` has besides the options of the cluster. */
export const provisionCommandOptions = {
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

type Tables = typeof legOptions & typeof sharedOptions & typeof provisionCommandOptions;

/** What any provisioner is asked for. Its own options arrive beside these. */
export interface ClusterRequest extends Omit<Settings<Tables>, 'runId' | 'name'> {
  provisioner?: string;
  leg: Leg;
  region: string;
  /** `kubernetes-version`. */
  version?: KubernetesVersion;
  /** Those of `variables` that are secret whatever they are called. */
  secretNames?: string[];
  /** Where a template's variables come from, after `variables`. */
  env?: NodeJS.ProcessEnv;
  /** Until when the job may need its credentials, if it has more to do than to provision. */
  jobEndsAt?: number;
  /** What the phases will ask of it later. */
  changes?: Changes;
}

/** Allows `timeout` for each of `steps`, and once each for validation and deletion. */
export const jobEndOf = ({ timeoutMs }: ClusterRequest, steps = 1): number =>
  Date.now() + (steps + 2) * timeoutMs;

export type Tagging = Pick<ClusterRequest, 'leg' | 'extraTags' | 'repository' | 'keepForMs'> & {
  ttlMs?: number;
};

/** The AWS tags of a run's cluster. `earlier` holds those of an earlier apply, whose times stand: new ones would reconfigure the machines. */
export function runTags(request: Tagging, cluster: string, earlier: Tags = {}): Tags {
  const { leg, keepForMs, ttlMs = TTL_HOURS * HOUR } = request;
  const timeTag = (key: string, ms: number): Tags => ({ [key]: earlier[key] ?? formatTime(Date.now() + ms) });
  return {
    ...request.extraTags,
    [TAG.run]: leg.runId,
    [TAG.cluster]: cluster,
    [TAG.repository]: request.repository ?? LOCAL_REPOSITORY,
    ...timeTag(TAG.expires, ttlMs),
    ...(keepForMs !== undefined && timeTag(TAG.keep, keepForMs)),
  };
}

/** The command that removes what these options make. A management cluster that lives on would otherwise make it anew. */
export const cleanupCommandFor = ({ leg, region, managementKubeconfig, host }: ClusterRequest): string =>
  commandLine('cleanup', {
    'run-id': leg.runId,
    name: leg.name,
    region,
    'management-kubeconfig': managementKubeconfig,
    host,
  });

export const SOUNDS_SECRET = /SECRET|TOKEN|PASSW|CREDENTIAL|_KEY(_ID)?$/i;

/** The secret ones of `variables`. A program may be given them whether a template uses them or not. */
export const secretsAmong = ({ variables = {}, secretNames = [] }: ClusterRequest): string[] =>
  Object.entries(variables).flatMap(([name, value]) =>
    SOUNDS_SECRET.test(name) || secretNames.includes(name) ? value : [],
  );
