import { formatDuration } from '../../base/duration.js';
import { DEFAULT_CLEANUP_TIMEOUT, DEFAULT_MAX_VPCS } from '../../cleanup/options.js';
import { CONTROL_PLANES, LEG_NAME, RUN_ID } from '../../identity/names.js';
import { DEFAULTS } from '../../provisioners/cluster-api/defaults.js';
import { OLDEST_MINOR, parseKubernetesVersion } from '../../provisioners/cluster-api/version.js';
import { DEFAULT_VALIDATE_TIMEOUT, PHASE_NAMES } from '../../phases/runner/phase.js';
import { phaseOptions, phases } from './phase-table.js';
import type { Option, Options } from '../../base/options.js';
import { templateOptions } from '../../provisioners/cluster-api/own-template/options.js';
import {
  boolean,
  duration,
  files,
  integer,
  listOf,
  matching,
  oneOf,
  parsed,
  switchOrDuration,
  tagsToAdd,
  tagsToSelect,
  text,
} from '../../base/values.js';

// Each option is defined here once. `npm run generate` writes the action.yml files and docs/options.md from it.

const regionName = matching(/^[a-z]{2,4}(-[a-z]+)+-\d+$/, 'an AWS region such as us-east-1');
const runId = matching(RUN_ID, '1 to 20 lower-case letters and digits');
const legName = matching(LEG_NAME, 'lower-case letters, digits and hyphens');
const anyClusterName = matching(
  /^[A-Za-z0-9][\w.-]{0,99}$/,
  'an exact cluster name: letters, digits, dots, hyphens and underscores',
);
const objectName = matching(/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/, 'the name of a Kubernetes object');
const timeLimit = duration(5);
const DEFAULT_KEEP = '2h';
const REGION_VARIABLES = ['AWS_REGION', 'AWS_DEFAULT_REGION'];

const common = {
  region: { description: 'The AWS region.', value: regionName, fallbacks: REGION_VARIABLES },
  'report-dir': {
    description:
      "A folder for reports. In a workflow it is `cluster-e2e-report` in the runner's temporary folder; elsewhere none is written unless this is set.",
    value: text,
  },
  summary: { description: 'In a workflow, whether to write a job summary.', value: boolean, default: 'true' },
  'account-id': {
    description: 'Refuse credentials for any other AWS account.',
    value: matching(/^\d{12}$/, 'the 12 digits of an AWS account id'),
  },
  repository: {
    description: 'The repository that the clusters belong to, as `owner/name`.',
    value: matching(/^([\w.-]+\/[\w.-]+|local)$/, 'owner/name, or local'),
    fallbacks: ['GITHUB_REPOSITORY'],
  },
} satisfies Options;

const githubToken = (description: string): Option<string> => ({
  description,
  value: text,
  fallbacks: ['GITHUB_TOKEN'],
  isSecret: true,
  actionDefault: '${{ github.token }}',
});

const namespace = {
  description: 'The namespace of the Cluster object in the management cluster.',
  value: matching(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, 'the name of a Kubernetes namespace'),
  default: 'default',
} satisfies Options[string];

const managementContext = {
  description: 'The context to use in `management-kubeconfig`, if not its current one.',
  value: text,
} satisfies Option;

const keepOnFailure = {
  description: `After a failure, have every cleanup spare the cluster for this long. \`true\` is ${DEFAULT_KEEP}.`,
  value: switchOrDuration(DEFAULT_KEEP, 30),
  default: 'false',
  isSwitch: true,
} satisfies Option;

const cluster = {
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
  'management-context': managementContext,
  namespace,
  'run-id': {
    description: 'Names and tags everything that is made. Outside a workflow a fresh one is chosen.',
    value: runId,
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
  'keep-on-failure': keepOnFailure,
  'quota-wait': {
    description: 'How long to wait for room in the quotas.',
    value: duration(5, 0),
    default: '10m',
  },
  'github-token': githubToken(
    "Lifts GitHub's limit on anonymous calls while tools and providers are downloaded.",
  ),
} satisfies Options;

const dryRun = (description: string): Option<boolean> & { default: string } => ({
  description,
  value: boolean,
  default: 'false',
  isSwitch: true,
});

export const provisionOptions = {
  ...cluster,
  'dry-run': dryRun(
    'Print the manifests as YAML and make nothing. For a standalone cluster this contacts nothing.',
  ),
  ...common,
  timeout: {
    description: 'How long the cluster may take to become ready.',
    value: timeLimit,
    default: '40m',
  },
} satisfies Options;

export const validateOptions = {
  kubeconfig: {
    description:
      'The cluster to validate. By default it is read from the management cluster, or else `KUBECONFIG` is used.',
    value: text,
  },
  context: { description: 'The context to use in `kubeconfig`, if not its current one.', value: text },
  phases: phases('ready,ccm,csi'),
  'cluster-name': {
    description: "The cluster's name. With a region, it lets the phases confirm deletions in AWS.",
    value: objectName,
  },
  'management-kubeconfig': {
    description: 'The cluster that holds its Cluster object. `deletion` needs it.',
    value: text,
  },
  'management-context': managementContext,
  namespace,
  ...phaseOptions,
  'conformance-results': {
    description:
      'A Sonobuoy tarball or a JUnit file for `conformance` to judge, in place of running the tests. It needs no cluster.',
    value: text,
  },
  'keep-on-failure': keepOnFailure,
  ...common,
  timeout: {
    description: 'How long the phases may take together.',
    value: timeLimit,
    default: formatDuration(DEFAULT_VALIDATE_TIMEOUT),
  },
} satisfies Options;

export const cleanupOptions = {
  'run-id': {
    description: 'Selects a run, over all its attempts. With no selector, a workflow cleans up its own run.',
    value: runId,
    isSelector: true,
  },
  name: {
    description: 'Narrows a run to one leg. The unnamed leg is `default`.',
    value: legName,
    isSelector: true,
  },
  'up-to-attempt': {
    description: 'Narrows a run to this attempt and earlier ones, which spares a re-run that is alive.',
    value: integer(1, 9999),
    isSelector: true,
  },
  'cluster-name': {
    description: 'Selects clusters by their exact names, whichever tool made them.',
    value: listOf(anyClusterName),
    isSelector: true,
  },
  tags: {
    description: 'Selects what carries all of these tags, as a list of `key=value`.',
    value: tagsToSelect,
    isSelector: true,
  },
  abandoned: {
    description: "Selects this repository's clusters that have expired or whose run has completed.",
    value: boolean,
    default: 'false',
    isSwitch: true,
    isSelector: true,
  },
  'dry-run': { ...dryRun('List what would be deleted, and change nothing.'), isSelector: true },
  'ignore-keep': {
    description: 'Also delete clusters whose keep tag is in force.',
    value: boolean,
    default: 'false',
    isSwitch: true,
  },
  'kind-only': {
    description: "Only stop the run's kind clusters on this machine. AWS is not contacted.",
    value: boolean,
    default: 'false',
    isSwitch: true,
  },
  'max-vpcs': {
    description: 'The most VPCs that `tags` may select, or select anything in.',
    value: integer(0, 10_000),
    default: String(DEFAULT_MAX_VPCS),
  },
  yes: {
    description: 'In a terminal, delete without asking.',
    value: boolean,
    default: 'false',
    isSwitch: true,
    isTerminalOnly: true,
  },
  'management-kubeconfig': {
    description:
      'A cluster that lives on. Its selected Cluster objects are deleted first, so that nothing is made anew, and then all else of theirs.',
    value: text,
  },
  'management-context': managementContext,
  host: {
    description: 'Look for the Cluster objects in this host, whose own is in `management-kubeconfig`.',
    value: objectName,
  },
  'github-token': githubToken(
    'Lets `abandoned` ask GitHub whether a run has completed. It needs `actions: read`.',
  ),
  ...common,
  region: {
    description: 'The AWS regions, as a list.',
    value: listOf(regionName),
    fallbacks: REGION_VARIABLES,
  },
  timeout: {
    description: 'After this long it stops, and names what is left.',
    value: timeLimit,
    default: formatDuration(DEFAULT_CLEANUP_TIMEOUT),
  },
} satisfies Options;

export const testOptions = {
  command: { description: 'The shell command, run by `sh -e`.', value: text },
  kubeconfig: { description: 'Given to it as `KUBECONFIG`.', value: text },
  'cluster-name': { description: 'Given to it as `E2E_CLUSTER_NAME`.', value: objectName },
  'management-kubeconfig': { description: 'Given to it as `E2E_MANAGEMENT_KUBECONFIG`.', value: text },
  namespace,
  'keep-on-failure': keepOnFailure,
  region: common.region,
  'report-dir': common['report-dir'],
  summary: common.summary,
  timeout: { description: 'How long it may take.', value: timeLimit, default: '6h' },
} satisfies Options;

export const reportOptions = {
  'report-dir': {
    ...common['report-dir'],
    description:
      "The folder to read every `report.json` from, at any depth. In a workflow it is the other actions' own.",
  },
  comment: {
    description:
      'Keep one comment on the pull request, in place of writing a job summary. Without `pull-requests: write` it warns.',
    value: boolean,
    default: 'false',
    isSwitch: true,
  },
  'github-token': githubToken('For the comment.'),
  repository: common.repository,
} satisfies Options;

export const rootActionOptions = {
  ...cluster,
  'host-template': {
    description: "With `control-plane: hosted`, `template` is the hosted cluster's, and this is its host's.",
    value: files,
  },
  'host-addons': {
    description: "With `control-plane: hosted`, `addons` are the hosted cluster's, and these are its host's.",
    value: files,
  },
  phases: {
    ...phases('ready,ccm,csi'),
    description: `The phases to run, from: ${PHASE_NAMES.filter((name) => name !== 'deletion').join(', ')}.`,
  },
  ...phaseOptions,
  'dry-run': dryRun("Print the first cluster's manifests as YAML and make nothing."),
  ...common,
  timeout: {
    description:
      'How long each stage may take: provisioning a cluster, validating it, the tests, a deletion.',
    value: timeLimit,
    default: '40m',
  },
} satisfies Options;

export const runOptions = {
  test: {
    description: 'A shell command to run once the clusters have passed, with `KUBECONFIG` set.',
    value: text,
  },
  ...rootActionOptions,
  phases: phases('ready,ccm,csi,deletion'),
} satisfies Options;
