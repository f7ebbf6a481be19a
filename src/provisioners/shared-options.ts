import { assignments } from '../base/assignments.js';
import type { Options, Settings } from '../base/options.js';
import { files, integer, matching, oneOf, parsed, text, words } from '../base/values.js';
import { managementContextOption, namespaceOption, objectName } from '../cluster/options.js';
import { SOUNDS_SECRET } from '../cluster/user-commands.js';
import { DEFAULTS, OLDEST_MINOR, parseKubernetesVersion } from '../cluster/version.js';
import { CONTROL_PLANES } from '../identity/names.js';

/** Options that are not particular to one provisioner. Each puts those that it reads into its own table. */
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
    group: 'The management cluster',
    description: "The name of a hosted cluster's host. By default it is this job's standalone cluster.",
    value: objectName,
  },
  'management-kubeconfig': {
    group: 'The management cluster',
    description:
      'The kubeconfig of a management cluster of your own. With `host`, it is the one that manages the host. By default Cluster API gets a kind cluster on this machine.',
    value: text,
  },
  'management-context': managementContextOption,
  namespace: namespaceOption,
  // These have no `default`, since a template has to know whether they were given.
  'kubernetes-version': {
    description: `The Kubernetes version. The built-in templates need one from 1.${OLDEST_MINOR} on that k0s has released. By default it is \`${DEFAULTS.version.k0s}\`. For eksctl only the minor version counts, as in \`1.34\`, and the default is EKS's.`,
    value: parsed(parseKubernetesVersion, 'a version such as 1.36, v1.36.3 or v1.36.3+k0s.2'),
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
    group: 'Your own templates',
    description:
      "Your own Cluster API manifests or k0rdent ClusterDeployment, as a list of files, with clusterctl's `${VARIABLES}`. Or one ClusterConfig for eksctl.",
    value: files,
  },
  'host-template': {
    group: 'Your own templates',
    description:
      'With `control-plane: hosted`, the template of the host that is made first. `template` is then for the hosted cluster.',
    value: files,
  },
  variables: {
    group: 'Your own templates',
    description:
      "Values for the template, `setup` and clusterctl, as a list of `NAME=value`. They beat the environment's.",
    value: assignments('value'),
    isSecret: true,
  },
  'secret-variables': {
    group: 'Your own templates',
    description: 'Like `variables`, but the values are hidden from all output.',
    value: assignments('value'),
    isSecret: true,
    listsSecrets: true,
  },
} satisfies Options;

export type VariableSettings = Settings<Pick<typeof sharedOptions, 'variables' | 'secret-variables'>>;

export const variablesIn = ({ variables, secretVariables }: VariableSettings): Record<string, string> => ({
  ...variables,
  ...secretVariables,
});

export const isSecretVariable = (name: string, { secretVariables = {} }: VariableSettings): boolean =>
  SOUNDS_SECRET.test(name) || Object.hasOwn(secretVariables, name);

/** All are hidden, even those that no template uses, since `setup` and clusterctl get them too. */
export const secretsAmong = (settings: VariableSettings): string[] =>
  Object.entries(variablesIn(settings)).flatMap(([name, value]) =>
    isSecretVariable(name, settings) ? value : [],
  );
