# Written by `npm run generate`.
name: cluster-e2e provision
description: Make a Kubernetes cluster in AWS, with a standalone or a hosted control plane.
inputs:
  provisioner:
    description: 'What makes the cluster, from: cluster-api, command, eksctl, hypershift, none. By
      default it follows from the other options, or else is `cluster-api`.'
  provisioner-args:
    description: More arguments for the provisioner's create command. They split at spaces and line
      breaks, except inside quotes.
  control-plane:
    description: '`standalone` runs the control plane on EC2 machines, and `hosted` as pods in another
      cluster. Default: `standalone`.'
  host:
    description: The name of a hosted cluster's host. By default it is this job's standalone cluster.
  management-kubeconfig:
    description: The kubeconfig of a management cluster of your own. With `host`, it is the one that
      manages the host. By default Cluster API gets a kind cluster on this machine.
  management-context:
    description: The context to use in `management-kubeconfig`, if not its current one.
  namespace:
    description: 'The namespace of the Cluster object in the management cluster. Default: `default`.'
  kubernetes-version:
    description: The Kubernetes version. The built-in templates need one from 1.32 on that k0s has
      released. By default it is `v1.36.3+k0s.2`. For eksctl only the minor version counts, as in
      `1.34`, and the default is EKS's.
  workers:
    description: How many worker machines. By default it is 1.
  instance-type:
    description: The EC2 instance type. By default it is `t3.xlarge` for a standalone cluster,
      `t3.medium` for a hosted one and `t3.large` for eksctl.
  template:
    description: Your own Cluster API manifests or k0rdent ClusterDeployment, as a list of files, with
      clusterctl's `${VARIABLES}`. Or one ClusterConfig for eksctl.
  variables:
    description: Values for the template, `setup` and clusterctl, as a list of `NAME=value`. They beat
      the environment's.
  secret-variables:
    description: Like `variables`, but the values are hidden from all output.
  up-command:
    description: A shell command that makes the cluster `$E2E_CLUSTER_NAME` with your own tool, and
      writes its kubeconfig to `$KUBECONFIG`.
  down-command:
    description: A shell command that takes down what `up-command` made. The `deletion` phase runs it.
      Cleanup does not need it.
  command-env:
    description: Environment variables for your own commands, as a list of `NAME=value`.
  command-secrets:
    description: Like `command-env`, but the values are hidden from all output.
  control-plane-replicas:
    description: How many control-plane machines or pods. By default it is 1.
  name-variable:
    description: The template's variable for the cluster's name, if it is not `CLUSTER_NAME`.
  variable-files:
    description: Values for the template that are the content of files, as a list of `NAME=path`. They
      beat `variables`.
  providers:
    description: Other versions of the providers, such as `aws:v2.11.1`, more providers, such as
      `addon-helm`, or the path of a clusterctl config.
  setup:
    description: A shell command that installs the controllers, in place of `clusterctl init`. It runs
      with `KUBECONFIG` set, on the kind cluster and again on the host.
  addons:
    description: Manifests to apply to the new cluster as soon as its API answers, such as a CNI, as a
      list of files.
  quota-wait:
    description: 'How long to wait for room in the quotas, and to go on trying after a lost race for it.
      Default: `10m`.'
  provision-attempts:
    description: 'How many times to try for the cluster after faults that can pass, such as no capacity.
      Default: `2`.'
  run-id:
    description: Names and tags everything that is made. Outside a workflow a fresh one is chosen.
  name:
    description: 'Any text that tells the jobs of one run apart. Each leg of a matrix needs its own.
      Default: `default`.'
  matrix-size:
    description: The number of jobs in this job's matrix, which an action fills in. With more than one,
      `name` is required.
    default: ${{ strategy.job-total }}
  extra-tags:
    description: More AWS tags, as a list of `key=value`.
  ttl:
    description: 'After this long the cluster counts as abandoned, whatever GitHub says of its run.
      Default: `6h`.'
  keep-for:
    description: Have every cleanup spare the cluster for this long.
  keep-on-failure:
    description: 'After a failure, have every cleanup spare the cluster for this long. `true` is 2h.
      Default: `false`.'
  github-token:
    description: Lifts GitHub's limit on anonymous calls while tools and providers are downloaded.
    default: ${{ github.token }}
  dry-run:
    description: 'Print the manifests as YAML and make nothing. For a standalone cluster this contacts
      nothing. Default: `false`.'
  region:
    description: The AWS region, or a list of them. The run takes the first that has room.
  report-dir:
    description: A folder for reports. In a workflow it is `cluster-e2e-report` in the runner's
      temporary folder; elsewhere none is written unless this is set.
  summary:
    description: 'In a workflow, whether to write a job summary. Default: `true`.'
  account-id:
    description: Refuse credentials for any other AWS account.
  repository:
    description: The repository that the clusters belong to, as `owner/name`.
  timeout:
    description: 'How long the cluster may take to become ready. Default: `40m`.'
outputs:
  cluster-name:
    description: The cluster's name.
    value: ${{ steps.provision.outputs.cluster-name }}
  kubeconfig:
    description: The path of the cluster's kubeconfig.
    value: ${{ steps.provision.outputs.kubeconfig }}
  management-kubeconfig:
    description: The path of the kubeconfig of the cluster that holds its Cluster object.
    value: ${{ steps.provision.outputs.management-kubeconfig }}
  region:
    description: The region of the cluster.
    value: ${{ steps.provision.outputs.region }}
  blame:
    description: 'Whose fault a failure is: `tests`, `configuration` or `infrastructure`.'
    value: ${{ steps.provision.outputs.blame }}
  cause:
    description: A failure's cause, in one line.
    value: ${{ steps.provision.outputs.cause }}
  report-dir:
    description: The folder that holds the reports.
    value: ${{ steps.provision.outputs.report-dir }}
runs:
  using: composite
  steps:
    - id: provision
      shell: bash
      env:
        CLUSTER_E2E_INPUTS: ${{ toJSON(inputs) }}
      run: exec sh "$GITHUB_ACTION_PATH/../launch.sh" provision
