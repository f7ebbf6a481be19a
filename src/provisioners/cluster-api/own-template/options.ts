import { withHome } from '../../../base/text-file.js';
import { parseProvider, type ProviderChoice } from '../provider-choice.js';
import type { Options } from '../../../base/options.js';
import { files, listOf, matching, pairsText, parsed, text, type Value } from '../../../base/values.js';

const NAME = /^[\s,]*(?:export +)?([A-Za-z_]\w*) *=[ \t]*/;
const QUOTED = /^(?:"([^"]*)"|'([^']*)')[ \t]*(?:,|#.*|$)/;
/** A bare value runs up to a comment, or to a comma before the next `NAME=`. */
const END_OF_BARE = /,(?= {0,9}\w{1,200} {0,9}=)|(?<=[ \t])#|,?$/;

/** The pairs on one line, or what is wrong with it. */
function pairsIn(line: string): [string, string][] | string {
  const pairs: [string, string][] = [];
  for (let rest = line.trim(); rest !== '' && !rest.startsWith('#'); rest = rest.trimStart()) {
    const [assignment, name] = NAME.exec(rest) ?? [];
    if (assignment === undefined || name === undefined) return 'is not';
    rest = rest.slice(assignment.length);

    const inQuotes = QUOTED.exec(rest);
    if (!inQuotes && /^["']/.test(rest)) return 'is not';
    const end = inQuotes?.[0].length ?? rest.search(END_OF_BARE);
    const value = inQuotes ? (inQuotes[1] ?? inQuotes[2] ?? '') : rest.slice(0, end).trim();
    rest = rest.slice(end).replace(/^,/, '');
    // In A=--gates=B=true,C=false, C may be a variable or a part of A.
    if (!inQuotes && value.includes('=') && NAME.test(rest))
      return `needs quotes around the value of ${name}`;
    pairs.push([name, value]);
  }
  return pairs;
}

const assignments = (word: string): Value<Record<string, string>> =>
  pairsText.transform((given, context) => {
    const all = new Map<string, string>();
    for (const [index, line] of given.split(/\r\n?|\n/).entries()) {
      const pairs = pairsIn(line);
      const repeated =
        typeof pairs === 'string'
          ? undefined
          : pairs.find(([name, value]) => all.size === all.set(name, value).size);
      const problem = typeof pairs === 'string' ? pairs : repeated && `sets ${repeated[0]} again`;
      // The line itself is not shown, since it may hold a secret.
      if (problem)
        context.addIssue({
          code: 'custom',
          message: `a list of NAME=${word}, and line ${index + 1} ${problem}`,
        });
    }
    return Object.fromEntries(all);
  });

const isConfig = (entry: string): boolean => /\.ya?ml$/i.test(entry);

const providers: Value<ProviderChoice> = listOf(
  parsed(
    (entry) => (isConfig(entry) ? withHome(entry) : parseProvider(entry)),
    "a clusterctl config's .yaml path, a version such as aws:v2.11.1 for cluster-api, aws, kubeadm or k0smotron, or another provider with its type, such as addon-helm:v0.4.1",
  ),
)
  .refine(
    (entries) => entries.filter((entry) => typeof entry === 'string').length < 2,
    'a list with one clusterctl config at most',
  )
  .transform((entries) => ({
    chosen: entries.filter((entry) => typeof entry !== 'string'),
    config: entries.find((entry) => typeof entry === 'string'),
  }));

export const templateOptions = {
  template: {
    description:
      "Your own Cluster API manifests or k0rdent ClusterDeployment, as a list of files, with clusterctl's `${VARIABLES}`.",
    value: files,
  },
  addons: {
    description:
      'Manifests to apply to the new cluster as soon as its API answers, such as a CNI, as a list of files.',
    value: files,
  },
  'name-variable': {
    description: "The template's variable for the cluster's name, if it is not `CLUSTER_NAME`.",
    value: matching(
      /^(?!(NAMESPACE|AWS_REGION)$)[A-Za-z_]\w*$/,
      "the name of the variable that holds the cluster's name, such as CLUSTER_DEPLOYMENT_NAME",
    ),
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
  'variable-files': {
    description:
      'Values for the template that are the content of files, as a list of `NAME=path`. They beat `variables`.',
    value: assignments('path'),
  },
  providers: {
    description:
      'Other versions of the providers, such as `aws:v2.11.1`, more providers, such as `addon-helm`, or the path of a clusterctl config.',
    value: providers,
  },
  setup: {
    description:
      'A shell command that installs the controllers, in place of `clusterctl init`. It runs with `KUBECONFIG` set, on the kind cluster and again on the host.',
    value: text,
  },
} satisfies Options;
