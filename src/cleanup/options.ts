import { formatDuration, MINUTE } from '../base/duration.js';
import type { Options } from '../base/options.js';
import { boolean, duration, integer, listOf, matching, parsed, text } from '../base/values.js';
import {
  commonOptions,
  dryRunOption,
  githubTokenOption,
  managementContextOption,
  objectName,
  REGION_VARIABLES,
  regionName,
  runIdValue,
  timeLimit,
} from '../cluster/options.js';
import { clusterTagKeys, tagsToSelect } from '../identity/tag-values.js';
import { excludeOption } from '../inventory/exclusions.js';

/** An EKS cluster's node groups, control plane and network go one after the other, each for minutes. */
export const DEFAULT_CLEANUP_TIMEOUT = 45 * MINUTE;
export const ALL_REGIONS = 'all';
export const DEFAULT_MAX_VPCS = 10;

export const anyClusterName = matching(
  /^[A-Za-z0-9][\w.-]{0,99}$/,
  'an exact cluster name: letters, digits, dots, hyphens and underscores',
);

export const cleanupOptions = {
  'run-id': {
    description: 'Selects a run, over all its attempts. With no selector, a workflow cleans up its own run.',
    value: runIdValue,
    isSelector: true,
  },
  name: {
    description: 'Narrows a run to one leg. The unnamed leg is `default`.',
    value: text,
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
  'cluster-prefix': {
    description: 'With `older-than`, selects clusters whose names start so, whichever tool made them.',
    value: matching(
      /^[A-Za-z0-9][\w.-]{3,99}$/,
      'at least 4 letters, digits, dots, hyphens and underscores, with no wildcard',
    ),
    isSelector: true,
  },
  'older-than': {
    description:
      'Narrows `cluster-prefix` or `tags` to the clusters, VPCs and stacks whose newest resource is older than this. `0s` takes any age.',
    value: duration(3650, 0),
    isSelector: true,
  },
  tags: {
    description: 'Selects what carries all of these tags, as a list of `key=value`.',
    value: tagsToSelect,
    isSelector: true,
  },
  'cluster-tag': {
    description:
      'The keys of your own tags whose value names the cluster that owns a resource, as a list. It selects nothing by itself.',
    value: clusterTagKeys,
    isSelector: true,
  },
  'include-shared': {
    description:
      'With `tags`, also delete what is `shared` with a cluster, unless that cluster is alive and stays.',
    value: boolean,
    default: 'false',
    isSwitch: true,
    isSelector: true,
  },
  abandoned: {
    description: "Selects this repository's clusters that have expired or whose run has completed.",
    value: boolean,
    default: 'false',
    isSwitch: true,
    isSelector: true,
  },
  'dry-run': { ...dryRunOption('List what would be deleted, and change nothing.'), isSelector: true },
  'ignore-keep': {
    description: 'Also delete clusters whose keep tag is in force.',
    value: boolean,
    default: 'false',
    isSwitch: true,
  },
  exclude: excludeOption,
  'kind-only': {
    description:
      "Only stop the run's kind clusters on this machine, and tag the volumes and load balancers that do not name their cluster. It deletes nothing in AWS, and passes without credentials.",
    value: boolean,
    default: 'false',
    isSwitch: true,
  },
  'warn-only': {
    description: 'Whatever is left or goes wrong is a warning, and the exit code is 0.',
    value: boolean,
    default: 'false',
    isSwitch: true,
  },
  'max-vpcs': {
    description: 'The most VPCs that `tags` may select, or delete anything in.',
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
  'management-context': managementContextOption,
  host: {
    description: 'Also look for Cluster objects in this host, which `management-kubeconfig` manages.',
    value: objectName,
  },
  'github-token': githubTokenOption(
    'Lets `abandoned` ask GitHub whether a run has completed. It needs `actions: read`.',
  ),
  ...commonOptions,
  region: {
    description:
      'The AWS regions, as a list, or `all` for every enabled one. IAM, S3 and Route 53 are swept whatever it says.',
    value: listOf(
      parsed(
        (name) => (name === ALL_REGIONS ? name : regionName.safeParse(name).data),
        'an AWS region such as us-east-1, or all',
      ),
    ),
    fallbacks: REGION_VARIABLES,
  },
  timeout: {
    description: 'After this long it stops, and names what is left.',
    value: timeLimit,
    default: formatDuration(DEFAULT_CLEANUP_TIMEOUT),
  },
} satisfies Options;
