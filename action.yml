# Written by `npm run generate`.
name: cluster-e2e
description: Provision and validate a Kubernetes cluster in AWS for the later steps, and delete it
  when the job ends.
branding:
  icon: cloud
  color: blue
inputs:
  before:
    description: A shell command to run first, before any template is read.
  build:
    description: A shell command to run while the cluster is being made. It has to end before `install`
      and `test`.
  install:
    description: A shell command to run between provisioning and the phases, such as one that installs
      your chart.
  after:
    description: A shell command to run last, whatever happened, while the cluster is still there.
  command-env:
    description: Environment variables for your own commands, as a list of `NAME=value`.
  command-secrets:
    description: Like `command-env`, but the values are hidden from all output.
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
  host-template:
    description: 'With `control-plane: hosted`, the template of the host that is made first. `template`
      is then for the hosted cluster.'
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
  host-addons:
    description: 'With `control-plane: hosted`, the add-ons of the host that is made first. `addons` are
      then for the hosted cluster.'
  quota-wait:
    description: 'How long to wait for room in the quotas, and to go on trying after a lost race for it.
      Default: `10m`.'
  provision-attempts:
    description: 'How many times to try for the cluster after faults that can pass, such as no capacity.
      Default: `2`.'
  kubeconfig:
    description: The kubeconfig of a cluster to use, which is then neither made nor deleted.
  context:
    description: The context to use in `kubeconfig`, if not its current one.
  cluster-name:
    description: That cluster's name. For an EKS cluster or a kept one, it is enough by itself.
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
  phases:
    description: 'The phases to run, from: ready, ccm, csi, streams, network, ingress, kubelet,
      hollow-nodes, conformance, scale, upgrade. Default: `ready,ccm,csi`.'
  data-path:
    description: '`false` skips the checks that need running pods or a route from this machine. Default:
      `true`.'
  probe-image:
    description: 'The BusyBox image of the pods that check the cluster. Default:
      `registry.k8s.io/e2e-test-images/busybox:1.37.0-1`.'
  tolerate:
    description: The taint keys that probes may tolerate, by default all if every node is tainted.
  load-balancer-class:
    description: The `loadBalancerClass` of the probes' Services.
  ingress-url:
    description: The URL that `ingress` requests, by default OpenShift's canary route with HyperShift.
  ingress-proxy:
    description: An HTTP or SOCKS5 proxy through which `ingress` also requests its URL.
  hollow-nodes:
    description: How many fake nodes the `hollow-nodes` phase registers. By default it is 100.
  focus:
    description: A regular expression for the tests that `conformance` runs. By default it is `\[Conformance\]`.
  skip:
    description: A regular expression for the tests that `conformance` leaves out.
  parallel:
    description: 'How many tests `conformance` runs at once. Default: `1`.'
  conformance-image:
    description: The image that `conformance` runs. By default it is `registry.k8s.io/conformance` at
      the server's version.
  scale-to:
    description: How many nodes `scale` gives a group of workers.
  scale-group:
    description: The name of the group that `scale` changes, or its end, such as `md-0`.
  upgrade-to:
    description: The Kubernetes version that `upgrade` takes the cluster to.
  exclude:
    description: What cleanup leaves alone and does not count as a leak, as a list of services (`iam`),
      kinds (`kms-key`), resource ids and regions. An excluded service or region is not listed, so
      the role needs no rights there.
  dry-run:
    description: "Print the first cluster's manifests as YAML and make nothing. Default: `false`."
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
    description: 'How long each stage may take: provisioning a cluster, `build`, `install`, validation,
      `after`, a deletion. Default: `40m`.'
  job-status:
    description: The job's status so far, which an action fills in. `after` gets it as `E2E_RESULT`.
    default: ${{ job.status }}
outputs:
  cluster-name:
    description: The cluster's name.
  kubeconfig:
    description: The path of the cluster's kubeconfig.
  management-kubeconfig:
    description: The path of the kubeconfig of the cluster that holds its Cluster object.
  region:
    description: The region of the cluster.
  result:
    description: '`passed` or `failed`.'
  blame:
    description: 'Whose fault a failure is: `tests`, `configuration` or `infrastructure`.'
  cause:
    description: A failure's cause, in one line.
  report-dir:
    description: The folder that holds the reports.
runs:
  using: node24
  main: dist/root-main.mjs
  post: dist/root-post.mjs
  post-if: always()
