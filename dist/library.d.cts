// The library's whole surface. The build writes it beside the bundle, so it imports nothing.

/** Any option of the command, by its flag's name in camel case. See docs/options.md. */
export type Options = Record<
  string,
  string | number | boolean | string[] | Record<string, string> | undefined
>;

// The build fills in each command's options from its table.
export interface RunOptions extends Options {
  /** A shell command to run once the clusters have passed, with `KUBECONFIG` set. */
  test?: string | number;
  /** How long `test` may take. By default it is 6h. */
  testTimeout?: string;
  /** The files, folders and patterns of what your tests write, one on each line. A failed test in a JUnit file among them fails the step, and is in the summary. */
  results?: string | string[];
  /** A shell command to run first, before any template is read. */
  before?: string | number;
  /** A shell command to run while the cluster is being made. It has to end before `install` and `test`. */
  build?: string | number;
  /** A shell command to run between provisioning and the phases, such as one that installs your chart. */
  install?: string | number;
  /** A shell command to run last, whatever happened, while the cluster is still there. */
  after?: string | number;
  /** Environment variables for your own commands, as a list of `NAME=value`. */
  commandEnv?: string | string[] | Record<string, string>;
  /** Like `command-env`, but the values are hidden from all output. */
  commandSecrets?: string | string[] | Record<string, string>;
  /** What makes the cluster, from: cluster-api, command, eksctl, hypershift, none. By default it follows from the other options, or else is `cluster-api`. */
  provisioner?: 'cluster-api' | 'command' | 'eksctl' | 'hypershift' | 'none';
  /** More arguments for the provisioner's create command. They split at spaces and line breaks, except inside quotes. */
  provisionerArgs?: string | string[];
  /** `standalone` runs the control plane on EC2 machines, and `hosted` as pods in another cluster. Default: `standalone`. */
  controlPlane?: 'standalone' | 'hosted';
  /** The name of a hosted cluster's host. By default it is this job's standalone cluster. */
  host?: string | number;
  /** The kubeconfig of a management cluster of your own. With `host`, it is the one that manages the host. By default Cluster API gets a kind cluster on this machine. */
  managementKubeconfig?: string | number;
  /** The context to use in `management-kubeconfig`, if not its current one. */
  managementContext?: string | number;
  /** The namespace of the Cluster object in the management cluster. Default: `default`. */
  namespace?: string | number;
  /** The Kubernetes version. The built-in templates need one from 1.32 on that k0s has released. By default it is `v1.36.3+k0s.2`. For eksctl only the minor version counts, as in `1.34`, and the default is EKS's. */
  kubernetesVersion?: string | number;
  /** How many worker machines. By default it is 1. */
  workers?: string | number;
  /** The EC2 instance type. By default it is `t3.xlarge` for a standalone cluster, `t3.medium` for a hosted one and `t3.large` for eksctl. */
  instanceType?: string | number;
  /** Your own Cluster API manifests or k0rdent ClusterDeployment, as a list of files, with clusterctl's `${VARIABLES}`. Or one ClusterConfig for eksctl. */
  template?: string | string[];
  /** With `control-plane: hosted`, the template of the host that is made first. `template` is then for the hosted cluster. */
  hostTemplate?: string | string[];
  /** Values for the template, `setup` and clusterctl, as a list of `NAME=value`. They beat the environment's. */
  variables?: string | string[] | Record<string, string>;
  /** Like `variables`, but the values are hidden from all output. */
  secretVariables?: string | string[] | Record<string, string>;
  /** A shell command that makes the cluster `$E2E_CLUSTER_NAME` with your own tool, and writes its kubeconfig to `$KUBECONFIG`. */
  upCommand?: string | number;
  /** A shell command that takes down what `up-command` made. The `deletion` phase runs it. Cleanup does not need it. */
  downCommand?: string | number;
  /** How many control-plane machines or pods. By default it is 1. */
  controlPlaneReplicas?: string | number;
  /** The template's variable for the cluster's name, if it is not `CLUSTER_NAME`. */
  nameVariable?: string | number;
  /** Values for the template that are the content of files, as a list of `NAME=path`. They beat `variables`. */
  variableFiles?: string | string[] | Record<string, string>;
  /** Other versions of the providers, such as `aws:v2.11.1`, more providers, such as `addon-helm`, or the path of a clusterctl config. */
  providers?: string | string[] | Record<string, string>;
  /** A shell command that installs the controllers, in place of `clusterctl init`. It runs with `KUBECONFIG` set, on the kind cluster and again on the host. */
  setup?: string | number;
  /** Manifests to apply to the new cluster as soon as its API answers, such as a CNI, as a list of files. */
  addons?: string | string[];
  /** With `control-plane: hosted`, the add-ons of the host that is made first. `addons` are then for the hosted cluster. */
  hostAddons?: string | string[];
  /** How long to wait for room in the quotas, and to go on trying after a lost race for it. Default: `10m`. */
  quotaWait?: string;
  /** How many times to try for the cluster after faults that can pass, such as no capacity. Default: `2`. */
  provisionAttempts?: string | number;
  /** The kubeconfig of a cluster to use, which is then neither made nor deleted. */
  kubeconfig?: string | number;
  /** The context to use in `kubeconfig`, if not its current one. */
  context?: string | number;
  /** That cluster's name. For an EKS cluster or a kept one, it is enough by itself. */
  clusterName?: string | number;
  /** Names and tags everything that is made. Outside a workflow a fresh one is chosen. */
  runId?: string | number;
  /** Any text that tells the jobs of one run apart. Each leg of a matrix needs its own. Default: `default`. */
  name?: string | number;
  /** The number of jobs in this job's matrix, which an action fills in. With more than one, `name` is required. */
  matrixSize?: string | number;
  /** More AWS tags, as a list of `key=value`. */
  extraTags?: string | string[] | Record<string, string>;
  /** After this long the cluster counts as abandoned, whatever GitHub says of its run. Default: `6h`. */
  ttl?: string;
  /** Have every cleanup spare the cluster for this long. */
  keepFor?: string;
  /** After a failure, have every cleanup spare the cluster for this long. `true` is 2h. Default: `false`. */
  keepOnFailure?: boolean | string;
  /** Lifts GitHub's limit on anonymous calls while tools and providers are downloaded. */
  githubToken?: string | number;
  /** The phases to run, from: ready, ccm, csi, streams, network, ingress, kubelet, hollow-nodes, conformance, scale, upgrade, deletion. Default: `ready,ccm,csi,deletion`. */
  phases?: string | string[];
  /** `false` skips the checks that need running pods or a route from this machine. Default: `true`. */
  dataPath?: boolean | string;
  /** The BusyBox image of the pods that check the cluster. Default: `registry.k8s.io/e2e-test-images/busybox:1.37.0-1`. */
  probeImage?: string | number;
  /** The taint keys that probes may tolerate, by default all if every node is tainted. */
  tolerate?: string | string[];
  /** The `loadBalancerClass` of the probes' Services. */
  loadBalancerClass?: string | number;
  /** The URL that `ingress` requests, by default OpenShift's canary route with HyperShift. */
  ingressUrl?: string | number;
  /** An HTTP or SOCKS5 proxy through which `ingress` also requests its URL. */
  ingressProxy?: string | number;
  /** How many fake nodes the `hollow-nodes` phase registers. By default it is 100. */
  hollowNodes?: string | number;
  /** A regular expression for the tests that `conformance` runs. By default it is `\[Conformance\]`. */
  focus?: string | number;
  /** A regular expression for the tests that `conformance` leaves out. */
  skip?: string | number;
  /** How many tests `conformance` runs at once. Default: `1`. */
  parallel?: string | number;
  /** The image that `conformance` runs. By default it is `registry.k8s.io/conformance` at the server's version. */
  conformanceImage?: string | number;
  /** How many nodes `scale` gives a group of workers. */
  scaleTo?: string | number;
  /** The name of the group that `scale` changes, or its end, such as `md-0`. */
  scaleGroup?: string | number;
  /** The Kubernetes version that `upgrade` takes the cluster to. */
  upgradeTo?: string | number;
  /** What cleanup leaves alone and does not count as a leak, as a list of services (`iam`), kinds (`kms-key`), resource ids and regions. An excluded service or region is not listed, so the role needs no rights there. */
  exclude?: string | string[];
  /** Print the first cluster's manifests as YAML and make nothing. Default: `false`. */
  dryRun?: boolean | string;
  /** The AWS region, or a list of them. The run takes the first that has room. */
  region?: string | string[];
  /** A folder for reports. In a workflow it is `cluster-e2e-report` in the runner's temporary folder; elsewhere none is written unless this is set. */
  reportDir?: string | number;
  /** In a workflow, whether to write a job summary. Default: `true`. */
  summary?: boolean | string;
  /** Refuse credentials for any other AWS account. */
  accountId?: string | number;
  /** The repository that the clusters belong to, as `owner/name`. */
  repository?: string | number;
  /** How long each stage may take: provisioning a cluster, `build`, `install`, validation, `after`, a deletion. Default: `40m`. */
  timeout?: string;
}
export interface ProvisionOptions extends Options {
  /** What makes the cluster, from: cluster-api, command, eksctl, hypershift, none. By default it follows from the other options, or else is `cluster-api`. */
  provisioner?: 'cluster-api' | 'command' | 'eksctl' | 'hypershift' | 'none';
  /** More arguments for the provisioner's create command. They split at spaces and line breaks, except inside quotes. */
  provisionerArgs?: string | string[];
  /** `standalone` runs the control plane on EC2 machines, and `hosted` as pods in another cluster. Default: `standalone`. */
  controlPlane?: 'standalone' | 'hosted';
  /** The name of a hosted cluster's host. By default it is this job's standalone cluster. */
  host?: string | number;
  /** The kubeconfig of a management cluster of your own. With `host`, it is the one that manages the host. By default Cluster API gets a kind cluster on this machine. */
  managementKubeconfig?: string | number;
  /** The context to use in `management-kubeconfig`, if not its current one. */
  managementContext?: string | number;
  /** The namespace of the Cluster object in the management cluster. Default: `default`. */
  namespace?: string | number;
  /** The Kubernetes version. The built-in templates need one from 1.32 on that k0s has released. By default it is `v1.36.3+k0s.2`. For eksctl only the minor version counts, as in `1.34`, and the default is EKS's. */
  kubernetesVersion?: string | number;
  /** How many worker machines. By default it is 1. */
  workers?: string | number;
  /** The EC2 instance type. By default it is `t3.xlarge` for a standalone cluster, `t3.medium` for a hosted one and `t3.large` for eksctl. */
  instanceType?: string | number;
  /** Your own Cluster API manifests or k0rdent ClusterDeployment, as a list of files, with clusterctl's `${VARIABLES}`. Or one ClusterConfig for eksctl. */
  template?: string | string[];
  /** Values for the template, `setup` and clusterctl, as a list of `NAME=value`. They beat the environment's. */
  variables?: string | string[] | Record<string, string>;
  /** Like `variables`, but the values are hidden from all output. */
  secretVariables?: string | string[] | Record<string, string>;
  /** A shell command that makes the cluster `$E2E_CLUSTER_NAME` with your own tool, and writes its kubeconfig to `$KUBECONFIG`. */
  upCommand?: string | number;
  /** A shell command that takes down what `up-command` made. The `deletion` phase runs it. Cleanup does not need it. */
  downCommand?: string | number;
  /** Environment variables for your own commands, as a list of `NAME=value`. */
  commandEnv?: string | string[] | Record<string, string>;
  /** Like `command-env`, but the values are hidden from all output. */
  commandSecrets?: string | string[] | Record<string, string>;
  /** How many control-plane machines or pods. By default it is 1. */
  controlPlaneReplicas?: string | number;
  /** The template's variable for the cluster's name, if it is not `CLUSTER_NAME`. */
  nameVariable?: string | number;
  /** Values for the template that are the content of files, as a list of `NAME=path`. They beat `variables`. */
  variableFiles?: string | string[] | Record<string, string>;
  /** Other versions of the providers, such as `aws:v2.11.1`, more providers, such as `addon-helm`, or the path of a clusterctl config. */
  providers?: string | string[] | Record<string, string>;
  /** A shell command that installs the controllers, in place of `clusterctl init`. It runs with `KUBECONFIG` set, on the kind cluster and again on the host. */
  setup?: string | number;
  /** Manifests to apply to the new cluster as soon as its API answers, such as a CNI, as a list of files. */
  addons?: string | string[];
  /** How long to wait for room in the quotas, and to go on trying after a lost race for it. Default: `10m`. */
  quotaWait?: string;
  /** How many times to try for the cluster after faults that can pass, such as no capacity. Default: `2`. */
  provisionAttempts?: string | number;
  /** Names and tags everything that is made. Outside a workflow a fresh one is chosen. */
  runId?: string | number;
  /** Any text that tells the jobs of one run apart. Each leg of a matrix needs its own. Default: `default`. */
  name?: string | number;
  /** The number of jobs in this job's matrix, which an action fills in. With more than one, `name` is required. */
  matrixSize?: string | number;
  /** More AWS tags, as a list of `key=value`. */
  extraTags?: string | string[] | Record<string, string>;
  /** After this long the cluster counts as abandoned, whatever GitHub says of its run. Default: `6h`. */
  ttl?: string;
  /** Have every cleanup spare the cluster for this long. */
  keepFor?: string;
  /** After a failure, have every cleanup spare the cluster for this long. `true` is 2h. Default: `false`. */
  keepOnFailure?: boolean | string;
  /** Lifts GitHub's limit on anonymous calls while tools and providers are downloaded. */
  githubToken?: string | number;
  /** Print the manifests as YAML and make nothing. For a standalone cluster this contacts nothing. Default: `false`. */
  dryRun?: boolean | string;
  /** The AWS region, or a list of them. The run takes the first that has room. */
  region?: string | string[];
  /** A folder for reports. In a workflow it is `cluster-e2e-report` in the runner's temporary folder; elsewhere none is written unless this is set. */
  reportDir?: string | number;
  /** In a workflow, whether to write a job summary. Default: `true`. */
  summary?: boolean | string;
  /** Refuse credentials for any other AWS account. */
  accountId?: string | number;
  /** The repository that the clusters belong to, as `owner/name`. */
  repository?: string | number;
  /** How long the cluster may take to become ready. Default: `40m`. */
  timeout?: string;
}
export interface ValidateOptions extends Options {
  /** The cluster to validate. By default it is read from the management cluster, or else `KUBECONFIG` is used. */
  kubeconfig?: string | number;
  /** The context to use in `kubeconfig`, if not its current one. */
  context?: string | number;
  /** The phases to run, from: ready, ccm, csi, streams, network, ingress, kubelet, hollow-nodes, conformance, scale, upgrade, deletion. Default: `ready,ccm,csi`. */
  phases?: string | string[];
  /** The cluster's name. With a region, it lets the phases confirm deletions in AWS. */
  clusterName?: string | number;
  /** The cluster that holds its Cluster object. `deletion` needs it. */
  managementKubeconfig?: string | number;
  /** The context to use in `management-kubeconfig`, if not its current one. */
  managementContext?: string | number;
  /** The namespace of the Cluster object in the management cluster. Default: `default`. */
  namespace?: string | number;
  /** `false` skips the checks that need running pods or a route from this machine. Default: `true`. */
  dataPath?: boolean | string;
  /** The BusyBox image of the pods that check the cluster. Default: `registry.k8s.io/e2e-test-images/busybox:1.37.0-1`. */
  probeImage?: string | number;
  /** The taint keys that probes may tolerate, by default all if every node is tainted. */
  tolerate?: string | string[];
  /** The `loadBalancerClass` of the probes' Services. */
  loadBalancerClass?: string | number;
  /** The URL that `ingress` requests, by default OpenShift's canary route with HyperShift. */
  ingressUrl?: string | number;
  /** An HTTP or SOCKS5 proxy through which `ingress` also requests its URL. */
  ingressProxy?: string | number;
  /** How many fake nodes the `hollow-nodes` phase registers. By default it is 100. */
  hollowNodes?: string | number;
  /** A regular expression for the tests that `conformance` runs. By default it is `\[Conformance\]`. */
  focus?: string | number;
  /** A regular expression for the tests that `conformance` leaves out. */
  skip?: string | number;
  /** How many tests `conformance` runs at once. Default: `1`. */
  parallel?: string | number;
  /** The image that `conformance` runs. By default it is `registry.k8s.io/conformance` at the server's version. */
  conformanceImage?: string | number;
  /** A Sonobuoy tarball, a JUnit file or a folder of them for `conformance` to judge, in place of running the tests. It needs no cluster. */
  conformanceResults?: string | number;
  /** How many nodes `scale` gives a group of workers. */
  scaleTo?: string | number;
  /** The name of the group that `scale` changes, or its end, such as `md-0`. */
  scaleGroup?: string | number;
  /** The Kubernetes version that `upgrade` takes the cluster to. */
  upgradeTo?: string | number;
  /** What cleanup leaves alone and does not count as a leak, as a list of services (`iam`), kinds (`kms-key`), resource ids and regions. An excluded service or region is not listed, so the role needs no rights there. */
  exclude?: string | string[];
  /** After a failure, have every cleanup spare the cluster for this long. `true` is 2h. Default: `false`. */
  keepOnFailure?: boolean | string;
  /** The AWS region. */
  region?: string | number;
  /** A folder for reports. In a workflow it is `cluster-e2e-report` in the runner's temporary folder; elsewhere none is written unless this is set. */
  reportDir?: string | number;
  /** In a workflow, whether to write a job summary. Default: `true`. */
  summary?: boolean | string;
  /** Refuse credentials for any other AWS account. */
  accountId?: string | number;
  /** The repository that the clusters belong to, as `owner/name`. */
  repository?: string | number;
  /** How long the phases may take together. Default: `30m`. */
  timeout?: string;
  /** What made the cluster, from: cluster-api, command, eksctl, hypershift, none. With `management-kubeconfig` it need not be given. */
  provisioner?: 'cluster-api' | 'command' | 'eksctl' | 'hypershift' | 'none';
  /** A shell command that takes down what `up-command` made. The `deletion` phase runs it. Cleanup does not need it. */
  downCommand?: string | number;
  /** Environment variables for your own commands, as a list of `NAME=value`. */
  commandEnv?: string | string[] | Record<string, string>;
  /** Like `command-env`, but the values are hidden from all output. */
  commandSecrets?: string | string[] | Record<string, string>;
}
export interface CleanupOptions extends Options {
  /** Selects a run, over all its attempts. With no selector, a workflow cleans up its own run. */
  runId?: string | number;
  /** Narrows a run to one leg. The unnamed leg is `default`. */
  name?: string | number;
  /** Narrows a run to this attempt and earlier ones, which spares a re-run that is alive. */
  upToAttempt?: string | number;
  /** Selects clusters by their exact names, whichever tool made them. */
  clusterName?: string | string[];
  /** With `older-than`, selects clusters whose names start so, whichever tool made them. */
  clusterPrefix?: string | number;
  /** Narrows `cluster-prefix` or `tags` to the clusters, VPCs and stacks whose newest resource is older than this. `0s` takes any age. */
  olderThan?: string;
  /** Selects what carries all of these tags, as a list of `key=value`. */
  tags?: string | string[] | Record<string, string>;
  /** The keys of your own tags whose value names the cluster that owns a resource, as a list. It selects nothing by itself. */
  clusterTag?: string | string[];
  /** With `tags`, also delete what is `shared` with a cluster, unless that cluster is alive and stays. Default: `false`. */
  includeShared?: boolean | string;
  /** Selects this repository's clusters that have expired or whose run has completed. Default: `false`. */
  abandoned?: boolean | string;
  /** List what would be deleted, and change nothing. Default: `false`. */
  dryRun?: boolean | string;
  /** Also delete clusters whose keep tag is in force. Default: `false`. */
  ignoreKeep?: boolean | string;
  /** What cleanup leaves alone and does not count as a leak, as a list of services (`iam`), kinds (`kms-key`), resource ids and regions. An excluded service or region is not listed, so the role needs no rights there. */
  exclude?: string | string[];
  /** Only stop the run's kind clusters on this machine, and tag the volumes and load balancers that do not name their cluster. It deletes nothing in AWS, and passes without credentials. Default: `false`. */
  kindOnly?: boolean | string;
  /** Whatever is left or goes wrong is a warning, and the exit code is 0. Default: `false`. */
  warnOnly?: boolean | string;
  /** The most VPCs that `tags` may select, or delete anything in. Default: `10`. */
  maxVpcs?: string | number;
  /** In a terminal, delete without asking. Default: `false`. */
  yes?: boolean | string;
  /** A cluster that lives on. Its selected Cluster objects are deleted first, so that nothing is made anew, and then all else of theirs. */
  managementKubeconfig?: string | number;
  /** The context to use in `management-kubeconfig`, if not its current one. */
  managementContext?: string | number;
  /** Also look for Cluster objects in this host, which `management-kubeconfig` manages. */
  host?: string | number;
  /** Lets `abandoned` ask GitHub whether a run has completed. It needs `actions: read`. */
  githubToken?: string | number;
  /** The AWS regions, as a list, or `all` for every enabled one. IAM, S3 and Route 53 are swept whatever it says. */
  region?: string | string[];
  /** A folder for reports. In a workflow it is `cluster-e2e-report` in the runner's temporary folder; elsewhere none is written unless this is set. */
  reportDir?: string | number;
  /** In a workflow, whether to write a job summary. Default: `true`. */
  summary?: boolean | string;
  /** Refuse credentials for any other AWS account. */
  accountId?: string | number;
  /** The repository that the clusters belong to, as `owner/name`. */
  repository?: string | number;
  /** After this long it stops, and names what is left. Default: `45m`. */
  timeout?: string;
}

/** `validate` takes this as its options. */
export type Cluster = {
  runId: string;
  region: string;
  provisioner: ValidateOptions['provisioner'];
  clusterName: string;
  /** A path. */
  kubeconfig: string;
  /** A path. Absent if the cluster has no management cluster. */
  managementKubeconfig?: string;
};

export interface Validation {
  result: 'passed';
  /** `skipped` lists the checks that a phase left out. */
  phases: { name: string; status: 'passed' | 'skipped'; message: string; skipped: string[] }[];
}

export interface Cleanup extends Record<
  'deleted' | 'planned' | 'kept',
  { kind: string; id: string; region: string }[]
> {
  /** `planned` is the result of a dry run. */
  result: 'clean' | 'planned';
}

export interface Run extends Validation {
  runId: string;
  /** Where the cluster was made. */
  region: string;
}

export interface Control {
  /** Cancels the work, as Ctrl-C would. */
  signal?: AbortSignal;
  /** Hears each line of progress. By default they go to standard error. */
  onProgress?: (line: string) => void;
}

/** What a function rejects with unless it succeeded. */
export interface Failure extends Error {
  /** 1: a phase failed, or something is left or unknown. 2: bad input. */
  exitCode: number;
  /** What the command prints with `--json`, if it got that far. */
  data?: unknown;
  /** Whose fault it is. A cancel is nobody's. */
  blame?: 'tests' | 'configuration' | 'infrastructure';
  /** The cause, in one line. */
  cause?: string;
}

export function run(options: RunOptions, control?: Control): Promise<Run>;
export function provision(options: ProvisionOptions, control?: Control): Promise<Cluster>;
export function validate(options: ValidateOptions, control?: Control): Promise<Validation>;
export function cleanup(options: CleanupOptions, control?: Control): Promise<Cleanup>;
