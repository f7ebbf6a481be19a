# Written by `npm run generate`.
name: e2e # zizmor: ignore[excessive-permissions]
on:
  workflow_call:
    inputs:
      region:
        description: The AWS region, or a list. The run takes the first that has room.
        type: string
        required: true
      role-to-assume:
        description: The role to assume through OIDC. Leave it out with static keys.
        type: string
      cleanup-role-to-assume:
        description: A narrower role for the cleanup job. By default it is role-to-assume.
        type: string
      role-duration-seconds:
        description: The controllers never refresh their credentials, so these must outlast the job.
        type: number
        default: 14400
      ref:
        description: What to check out for the test. By default it is what triggered the workflow.
        type: string
      fetch-depth:
        description: How many commits to check out. 0 is all, with the tags that git describe needs.
        type: number
        default: 1
      allow-unsafe-pr-checkout:
        description: Lets ref be a fork's commit under pull_request_target or workflow_run. That code then runs with the AWS credentials.
        type: boolean
        default: false
      environment:
        description: A GitHub environment for the e2e job.
        type: string
      cleanup-environment:
        description: One for the cleanup job, if its role trusts only an environment. It must need no approval.
        type: string
      artifact:
        description: The name of an artifact of an earlier job, to download first.
        type: string
      artifact-path:
        description: The folder to download it into.
        type: string
        default: .
      before:
        description: A shell command to run before provisioning, for toolchains and IAM stacks. It has the AWS credentials.
        type: string
      after:
        description: A shell command to run last, even after a cancel, while the cluster is still there.
        type: string
      comment:
        description: Keep one comment with the results on the pull request. It needs the pull-requests write permission.
        type: boolean
        default: false
      pull-request:
        description: The pull request's number, where the event has none. For cancelling, and the comment.
        type: string
      status:
        description: The context of a commit status, which is final when the tests end. It needs statuses write and actions read.
        type: string
      sweep-abandoned:
        description: After its own cleanup, also take this repository's abandoned clusters.
        type: boolean
        default: true
      status-runs-on:
        description: A small runner for the jobs that only talk to GitHub. By default it is runs-on.
        type: string
      runs-on:
        description: A runner with Docker, for kind.
        type: string
        default: ubuntu-latest
      timeout-minutes:
        description: The limit of the e2e job.
        type: number
        default: 180
      test:
        description: A shell command to run once the clusters have passed, with `KUBECONFIG` set.
        type: string
      test-timeout:
        description: How long `test` may take. By default it is 6h.
        type: string
      results:
        description: The files, folders and patterns of what your tests write, one on each line. A failed test in a JUnit file among them fails the step, and is in the summary.
        type: string
      build:
        description: A shell command to run while the cluster is being made. It has to end before `install` and `test`.
        type: string
      install:
        description: A shell command to run between provisioning and the phases, such as one that installs your chart.
        type: string
      command-env:
        description: Environment variables for your own commands, as a list of `NAME=value`.
        type: string
      provisioner:
        description: 'What makes the cluster, from: cluster-api, command, eksctl, hypershift, none. By default it follows from the other options, or else is `cluster-api`.'
        type: string
      provisioner-args:
        description: More arguments for the provisioner's create command. They split at spaces and line breaks, except inside quotes.
        type: string
      control-plane:
        description: '`standalone` runs the control plane on EC2 machines, and `hosted` as pods in another cluster.'
        type: string
        default: standalone
      namespace:
        description: 'The namespace of the Cluster object in the management cluster. Default: `default`.'
        type: string
      kubernetes-version:
        description: The Kubernetes version. The built-in templates need one from 1.32 on that k0s has released. By default it is `v1.36.3+k0s.2`. For eksctl only the minor version counts, as in `1.34`, and the default is EKS's.
        type: string
      workers:
        description: How many worker machines. By default it is 1.
        type: string
      instance-type:
        description: The EC2 instance type. By default it is `t3.xlarge` for a standalone cluster, `t3.medium` for a hosted one and `t3.large` for eksctl.
        type: string
      template:
        description: Your own Cluster API manifests or k0rdent ClusterDeployment, as a list of files, with clusterctl's `${VARIABLES}`. Or one ClusterConfig for eksctl.
        type: string
      host-template:
        description: 'With `control-plane: hosted`, the template of the host that is made first. `template` is then for the hosted cluster.'
        type: string
      variables:
        description: Values for the template, `setup` and clusterctl, as a list of `NAME=value`. They beat the environment's.
        type: string
      up-command:
        description: A shell command that makes the cluster `$E2E_CLUSTER_NAME` with your own tool, and writes its kubeconfig to `$KUBECONFIG`.
        type: string
      down-command:
        description: A shell command that takes down what `up-command` made. The `deletion` phase runs it. Cleanup does not need it.
        type: string
      control-plane-replicas:
        description: How many control-plane machines or pods. By default it is 1.
        type: string
      name-variable:
        description: The template's variable for the cluster's name, if it is not `CLUSTER_NAME`.
        type: string
      variable-files:
        description: Values for the template that are the content of files, as a list of `NAME=path`. They beat `variables`.
        type: string
      providers:
        description: Other versions of the providers, such as `aws:v2.11.1`, more providers, such as `addon-helm`, or the path of a clusterctl config.
        type: string
      setup:
        description: A shell command that installs the controllers, in place of `clusterctl init`. It runs with `KUBECONFIG` set, on the kind cluster and again on the host.
        type: string
      addons:
        description: Manifests to apply to the new cluster as soon as its API answers, such as a CNI, as a list of files.
        type: string
      host-addons:
        description: 'With `control-plane: hosted`, the add-ons of the host that is made first. `addons` are then for the hosted cluster.'
        type: string
      quota-wait:
        description: 'How long to wait for room in the quotas, and to go on trying after a lost race for it. Default: `10m`.'
        type: string
      provision-attempts:
        description: 'How many times to try for the cluster after faults that can pass, such as no capacity. Default: `2`.'
        type: string
      kubeconfig:
        description: The kubeconfig of a cluster to use, which is then neither made nor deleted.
        type: string
      context:
        description: The context to use in `kubeconfig`, if not its current one.
        type: string
      cluster-name:
        description: That cluster's name. For an EKS cluster or a kept one, it is enough by itself.
        type: string
      name:
        description: Any text that tells the jobs of one run apart. Each leg of a matrix needs its own.
        type: string
        default: default
      extra-tags:
        description: More AWS tags, as a list of `key=value`.
        type: string
      ttl:
        description: 'After this long the cluster counts as abandoned, whatever GitHub says of its run. Default: `6h`.'
        type: string
      keep-for:
        description: Have every cleanup spare the cluster for this long.
        type: string
      keep-on-failure:
        description: 'After a failure, have every cleanup spare the cluster for this long. `true` is 2h. Default: `false`.'
        type: string
      phases:
        description: 'The phases to run, from: ready, ccm, csi, streams, network, ingress, kubelet, hollow-nodes, conformance, scale, upgrade.'
        type: string
        default: ready,ccm,csi
      data-path:
        description: '`false` skips the checks that need running pods or a route from this machine. Default: `true`.'
        type: string
      probe-image:
        description: 'The BusyBox image of the pods that check the cluster. Default: `registry.k8s.io/e2e-test-images/busybox:1.37.0-1`.'
        type: string
      tolerate:
        description: The taint keys that probes may tolerate, by default all if every node is tainted.
        type: string
      load-balancer-class:
        description: The `loadBalancerClass` of the probes' Services.
        type: string
      ingress-url:
        description: The URL that `ingress` requests, by default OpenShift's canary route with HyperShift.
        type: string
      hollow-nodes:
        description: How many fake nodes the `hollow-nodes` phase registers. By default it is 100.
        type: string
      focus:
        description: A regular expression for the tests that `conformance` runs. By default it is `\[Conformance\]`.
        type: string
      skip:
        description: A regular expression for the tests that `conformance` leaves out.
        type: string
      parallel:
        description: 'How many tests `conformance` runs at once. Default: `1`.'
        type: string
      conformance-image:
        description: The image that `conformance` runs. By default it is `registry.k8s.io/conformance` at the server's version.
        type: string
      scale-to:
        description: How many nodes `scale` gives a group of workers.
        type: string
      scale-group:
        description: The name of the group that `scale` changes, or its end, such as `md-0`.
        type: string
      upgrade-to:
        description: The Kubernetes version that `upgrade` takes the cluster to.
        type: string
      exclude:
        description: What cleanup leaves alone and does not count as a leak, as a list of services (`iam`), kinds (`kms-key`), resource ids and regions. An excluded service or region is not listed, so the role needs no rights there.
        type: string
      account-id:
        description: Refuse credentials for any other AWS account.
        type: string
      timeout:
        description: 'How long each stage may take: provisioning a cluster, `build`, `install`, validation, `after`, a deletion. Default: `40m`.'
        type: string
      validate-deletion:
        description: Whether to run the deletion phase after the test.
        type: boolean
        default: true
    secrets:
      aws-access-key-id:
        description: A static key, where OIDC cannot be used.
      aws-secret-access-key:
        description: Its secret.
      aws-session-token:
        description: Its session token, if it has one.
      CLUSTER_E2E_COMMAND_SECRETS:
        description: In place of command-secrets, under a name that an environment's secret can have.
      command-secrets:
        description: Like `command-env`, but the values are hidden from all output.
      secret-variables:
        description: Like `variables`, but the values are hidden from all output.
      ingress-proxy:
        description: An HTTP or SOCKS5 proxy through which `ingress` also requests its URL.
    outputs:
      result:
        description: '`passed` or `failed`.'
        value: ${{ jobs.e2e.outputs.result }}
      blame:
        description: 'Whose fault a failure is: `tests`, `configuration` or `infrastructure`.'
        value: ${{ jobs.e2e.outputs.blame }}
      cause:
        description: Its cause in a line. It may be the pull request's text, so pass it to a script by env.
        value: ${{ jobs.e2e.outputs.cause }}
      region:
        description: Where the cluster was made.
        value: ${{ jobs.e2e.outputs.region }}
      cluster-name:
        description: The cluster's name.
        value: ${{ jobs.e2e.outputs.cluster-name }}
      output:
        description: What up-command, install or test wrote to `$GITHUB_OUTPUT` under the name `output`.
        value: ${{ jobs.e2e.outputs.output }}
      results-artifact:
        description: The name of the artifact that holds your results.
        value: ${{ jobs.e2e.outputs.results-artifact }}
      cleanup-result:
        description: '`clean` or `incomplete`.'
        value: ${{ jobs.cleanup.outputs.result }}
jobs:
  start: # zizmor: ignore[excessive-permissions]
    runs-on: ${{ inputs.status-runs-on || inputs.runs-on }}
    timeout-minutes: 5
    outputs:
      leg: ${{ steps.inputs.outputs.leg }}
    steps:
      - name: Check the inputs
        id: inputs
        env:
          NAME: ${{ inputs.name }}
          CONTROL_PLANE: ${{ inputs.control-plane }}
          PULL_REQUEST: ${{ inputs.pull-request }}
          LC_ALL: C
        shell: bash
        run: |
          refuse() { echo "::error::$1"; exit 2; }
          [[ ${CONTROL_PLANE,,} =~ ^(standalone|hosted)$ ]] || refuse 'control-plane must be one of: standalone, hosted.'
          [[ $PULL_REQUEST =~ ^([1-9][0-9]*)?$ ]] || refuse 'pull-request must be a number, such as 12.'
          # Concurrency groups ignore case, and artifacts refuse many signs, so any other name gets a hash.
          read -rd '' leg <<< "$NAME" || true
          [[ ${leg:=default} =~ ^[a-z0-9-]{1,100}$ ]] ||
            leg=$(printf %s "${leg:0:40}" | tr -cs A-Za-z0-9 -)_$(printf %s "$leg" | sha256sum | cut -c -12)
          echo "leg=$leg" >> "$GITHUB_OUTPUT"
      - if: inputs.status != ''
        name: Find cluster-e2e's own commit
        id: commit
        env:
          REPOSITORY: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          SHA: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
        run: |
          if [ -n "$REPOSITORY" ] && [ -n "$SHA" ]; then exit 0; fi
          echo "::error::This runner does not say which commit the workflow is from. Set the variables CLUSTER_E2E_WORKFLOW_REPOSITORY and CLUSTER_E2E_WORKFLOW_SHA."
          exit 1
      - if: inputs.status != ''
        name: Check out cluster-e2e
        id: toolkit
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          ref: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
          path: .cluster-e2e
          persist-credentials: false
      - name: Set the status to pending
        if: inputs.status != ''
        uses: ./.cluster-e2e/actions/status
        with:
          status: ${{ inputs.status }}
          commit: ${{ inputs.ref || (startsWith(github.ref, 'refs/pull/') && github.event.pull_request.head.sha) || github.sha }}
          name: ${{ steps.inputs.outputs.leg }}
  e2e:
    needs: start
    runs-on: ${{ inputs.runs-on }}
    environment: ${{ inputs.environment }}
    timeout-minutes: ${{ inputs.timeout-minutes }}
    outputs:
      cluster-name: ${{ steps.lifecycle.outputs.cluster-name }}
      output: ${{ steps.lifecycle.outputs.output }}
      tests: ${{ steps.lifecycle.outcome }}
      result: ${{ steps.deletion.outputs.result || 'failed' }}
      blame: ${{ steps.before.outputs.blame || steps.lifecycle.outputs.blame || steps.deletion.outputs.blame }}
      cause: ${{ steps.before.outputs.cause || steps.lifecycle.outputs.cause || steps.deletion.outputs.cause }}
      region: ${{ steps.lifecycle.outputs.region }}
      results-artifact: cluster-e2e-results-${{ needs.start.outputs.leg }}
    concurrency:
      group: cluster-e2e-${{ github.workflow }}-${{ inputs.pull-request || github.event.pull_request.number || github.run_id }}-${{ needs.start.outputs.leg }}
      cancel-in-progress: true
    permissions:
      contents: read
      id-token: write
    env:
      CLUSTER_E2E_SUMMARY: 'false'
      CLUSTER_E2E_NAMESPACE: ${{ inputs.namespace }}
      CLUSTER_E2E_KUBERNETES_VERSION: ${{ inputs.kubernetes-version }}
      CLUSTER_E2E_WORKERS: ${{ inputs.workers }}
      CLUSTER_E2E_INSTANCE_TYPE: ${{ inputs.instance-type }}
      CLUSTER_E2E_CONTROL_PLANE_REPLICAS: ${{ inputs.control-plane-replicas }}
      CLUSTER_E2E_PROVIDERS: ${{ inputs.providers }}
      CLUSTER_E2E_SETUP: ${{ inputs.setup }}
      CLUSTER_E2E_QUOTA_WAIT: ${{ inputs.quota-wait }}
      CLUSTER_E2E_NAME: ${{ inputs.name || 'default' }}
      CLUSTER_E2E_EXTRA_TAGS: ${{ inputs.extra-tags }}
      CLUSTER_E2E_TTL: ${{ inputs.ttl }}
      CLUSTER_E2E_KEEP_FOR: ${{ inputs.keep-for }}
      CLUSTER_E2E_KEEP_ON_FAILURE: ${{ inputs.keep-on-failure }}
      CLUSTER_E2E_INGRESS_URL: ${{ inputs.ingress-url }}
      CLUSTER_E2E_INGRESS_PROXY: ${{ secrets.ingress-proxy }}
      CLUSTER_E2E_HOLLOW_NODES: ${{ inputs.hollow-nodes }}
      CLUSTER_E2E_FOCUS: ${{ inputs.focus }}
      CLUSTER_E2E_SKIP: ${{ inputs.skip }}
      CLUSTER_E2E_PARALLEL: ${{ inputs.parallel }}
      CLUSTER_E2E_ACCOUNT_ID: ${{ inputs.account-id }}
    steps:
      - name: Check out the caller
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ inputs.ref }}
          fetch-depth: ${{ inputs.fetch-depth }}
          allow-unsafe-pr-checkout: ${{ inputs.allow-unsafe-pr-checkout }}
          persist-credentials: false
      - name: Download the artifact
        if: inputs.artifact != ''
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: ${{ inputs.artifact }}
          path: ${{ inputs.artifact-path }}
      - name: Find cluster-e2e's own commit
        id: commit
        env:
          REPOSITORY: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          SHA: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
        run: |
          if [ -n "$REPOSITORY" ] && [ -n "$SHA" ]; then exit 0; fi
          echo "::error::This runner does not say which commit the workflow is from. Set the variables CLUSTER_E2E_WORKFLOW_REPOSITORY and CLUSTER_E2E_WORKFLOW_SHA."
          exit 1
      - name: Check out cluster-e2e
        id: download
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          ref: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
          path: .git/cluster-e2e-download
          persist-credentials: false
      - name: Move cluster-e2e out of the workspace
        id: toolkit
        run: |
          mv .git/cluster-e2e-download "$RUNNER_TEMP/cluster-e2e-toolkit"
          ln -sfn "$RUNNER_TEMP/cluster-e2e-toolkit" .git/cluster-e2e
      - name: Find the region to sign in to
        id: region
        env:
          REGIONS: ${{ inputs.region }}
        shell: bash
        run: |
          [[ $(sed 's/#.*//' <<< "$REGIONS") =~ [a-z]{2,4}(-[a-z]+)+-[0-9]+ ]] || { echo '::error::region must be an AWS region such as us-east-1, or a list.'; exit 2; }
          echo "first=${BASH_REMATCH[0]}" >> "$GITHUB_OUTPUT"
      - name: Note when the credentials will expire
        if: inputs.role-to-assume
        env:
          LIFETIME: ${{ inputs.role-duration-seconds }}
        run: echo "AWS_CREDENTIAL_EXPIRATION=$(date -u -d "+$LIFETIME seconds" +%FT%TZ)" >> "$GITHUB_ENV"
      - name: Get AWS credentials
        id: credentials
        uses: aws-actions/configure-aws-credentials@e6de054238d6b7531b4efff3b6587d9aade6a06c # v6.2.3
        with:
          aws-region: ${{ steps.region.outputs.first }}
          audience: ${{ startsWith(steps.region.outputs.first, 'cn-') && 'sts.amazonaws.com.cn' || 'sts.amazonaws.com' }}
          aws-access-key-id: ${{ secrets.aws-access-key-id }}
          aws-secret-access-key: ${{ secrets.aws-secret-access-key }}
          aws-session-token: ${{ secrets.aws-session-token }}
          role-to-assume: ${{ inputs.role-to-assume }}
          role-duration-seconds: ${{ inputs.role-duration-seconds }}
      - name: Before
        id: before
        if: inputs.before != ''
        uses: ./.git/cluster-e2e/actions/before
        with:
          command: ${{ inputs.before }}
          region: ${{ inputs.region }}
          command-env: ${{ inputs.command-env }}
          command-secrets: ${{ secrets.command-secrets || secrets.CLUSTER_E2E_COMMAND_SECRETS }}
          provisioner: ${{ inputs.provisioner }}
          control-plane: ${{ inputs.control-plane }}
          kubeconfig: ${{ inputs.kubeconfig }}
          cluster-name: ${{ inputs.cluster-name }}
      - name: Provision, validate and test (${{ needs.start.outputs.leg }})
        id: lifecycle
        uses: ./.git/cluster-e2e/actions/lifecycle
        with:
          stage: tests
          region: ${{ inputs.region }}
          test: ${{ inputs.test }}
          test-timeout: ${{ inputs.test-timeout }}
          results: ${{ inputs.results }}
          build: ${{ inputs.build }}
          install: ${{ inputs.install }}
          command-env: ${{ inputs.command-env }}
          command-secrets: ${{ secrets.command-secrets || secrets.CLUSTER_E2E_COMMAND_SECRETS }}
          provisioner: ${{ inputs.provisioner }}
          provisioner-args: ${{ inputs.provisioner-args }}
          control-plane: ${{ inputs.control-plane }}
          template: ${{ inputs.template }}
          host-template: ${{ inputs.host-template }}
          variables: ${{ inputs.variables }}
          secret-variables: ${{ secrets.secret-variables }}
          up-command: ${{ inputs.up-command }}
          down-command: ${{ inputs.down-command }}
          name-variable: ${{ inputs.name-variable }}
          variable-files: ${{ inputs.variable-files }}
          addons: ${{ inputs.addons }}
          host-addons: ${{ inputs.host-addons }}
          provision-attempts: ${{ inputs.provision-attempts }}
          kubeconfig: ${{ inputs.kubeconfig }}
          context: ${{ inputs.context }}
          cluster-name: ${{ inputs.cluster-name }}
          phases: ${{ inputs.phases }}
          data-path: ${{ inputs.data-path }}
          probe-image: ${{ inputs.probe-image }}
          tolerate: ${{ inputs.tolerate }}
          load-balancer-class: ${{ inputs.load-balancer-class }}
          conformance-image: ${{ inputs.conformance-image }}
          scale-to: ${{ inputs.scale-to }}
          scale-group: ${{ inputs.scale-group }}
          upgrade-to: ${{ inputs.upgrade-to }}
          exclude: ${{ inputs.exclude }}
          timeout: ${{ inputs.timeout }}
          validate-deletion: ${{ inputs.validate-deletion }}
      - name: After
        id: after
        if: always() && steps.credentials.outcome == 'success' && inputs.after != ''
        continue-on-error: true
        uses: ./.git/cluster-e2e/actions/after
        with:
          command: ${{ inputs.after }}
          region: ${{ inputs.region }}
          job-status: ${{ job.status }}
          command-env: ${{ inputs.command-env }}
          command-secrets: ${{ secrets.command-secrets || secrets.CLUSTER_E2E_COMMAND_SECRETS }}
          timeout: ${{ inputs.timeout }}
      - name: Validate deletion
        id: deletion
        uses: ./.git/cluster-e2e/actions/lifecycle
        with:
          stage: deletion
          region: ${{ inputs.region }}
          test: ${{ inputs.test }}
          test-timeout: ${{ inputs.test-timeout }}
          results: ${{ inputs.results }}
          build: ${{ inputs.build }}
          install: ${{ inputs.install }}
          command-env: ${{ inputs.command-env }}
          command-secrets: ${{ secrets.command-secrets || secrets.CLUSTER_E2E_COMMAND_SECRETS }}
          provisioner: ${{ inputs.provisioner }}
          provisioner-args: ${{ inputs.provisioner-args }}
          control-plane: ${{ inputs.control-plane }}
          template: ${{ inputs.template }}
          host-template: ${{ inputs.host-template }}
          variables: ${{ inputs.variables }}
          secret-variables: ${{ secrets.secret-variables }}
          up-command: ${{ inputs.up-command }}
          down-command: ${{ inputs.down-command }}
          name-variable: ${{ inputs.name-variable }}
          variable-files: ${{ inputs.variable-files }}
          addons: ${{ inputs.addons }}
          host-addons: ${{ inputs.host-addons }}
          provision-attempts: ${{ inputs.provision-attempts }}
          kubeconfig: ${{ inputs.kubeconfig }}
          context: ${{ inputs.context }}
          cluster-name: ${{ inputs.cluster-name }}
          phases: ${{ inputs.phases }}
          data-path: ${{ inputs.data-path }}
          probe-image: ${{ inputs.probe-image }}
          tolerate: ${{ inputs.tolerate }}
          load-balancer-class: ${{ inputs.load-balancer-class }}
          conformance-image: ${{ inputs.conformance-image }}
          scale-to: ${{ inputs.scale-to }}
          scale-group: ${{ inputs.scale-group }}
          upgrade-to: ${{ inputs.upgrade-to }}
          exclude: ${{ inputs.exclude }}
          timeout: ${{ inputs.timeout }}
          validate-deletion: ${{ inputs.validate-deletion }}
      - name: Remove kind
        if: always() && steps.toolkit.outcome == 'success'
        uses: ./.git/cluster-e2e/actions/cleanup
        with:
          kind-only: true
      - name: Summarise
        if: always() && steps.toolkit.outcome == 'success'
        uses: ./.git/cluster-e2e/actions/report
        with:
          results: ${{ inputs.results }}
          results-dir: ${{ runner.temp }}/cluster-e2e-results
      - name: Upload the reports
        if: always()
        continue-on-error: true
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          path: ${{ runner.temp }}/cluster-e2e-report
          if-no-files-found: ignore
          overwrite: true
          name: cluster-e2e-report-${{ needs.start.outputs.leg }}.e2e
      - name: Upload your results
        if: always()
        continue-on-error: true
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          path: ${{ runner.temp }}/cluster-e2e-results
          if-no-files-found: ignore
          overwrite: true
          name: cluster-e2e-results-${{ needs.start.outputs.leg }}
          include-hidden-files: true
  status: # zizmor: ignore[excessive-permissions]
    needs: start
    if: inputs.status != ''
    runs-on: ${{ inputs.status-runs-on || inputs.runs-on }}
    environment: ${{ inputs.environment }}
    steps:
      - name: Find cluster-e2e's own commit
        id: commit
        env:
          REPOSITORY: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          SHA: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
        run: |
          if [ -n "$REPOSITORY" ] && [ -n "$SHA" ]; then exit 0; fi
          echo "::error::This runner does not say which commit the workflow is from. Set the variables CLUSTER_E2E_WORKFLOW_REPOSITORY and CLUSTER_E2E_WORKFLOW_SHA."
          exit 1
      - name: Check out cluster-e2e
        id: toolkit
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          ref: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
          path: .cluster-e2e
          persist-credentials: false
      - name: Set the status when the tests end
        uses: ./.cluster-e2e/actions/status
        with:
          status: ${{ inputs.status }}
          commit: ${{ inputs.ref || (startsWith(github.ref, 'refs/pull/') && github.event.pull_request.head.sha) || github.sha }}
          name: ${{ needs.start.outputs.leg }}
          follow: Provision, validate and test (${{ needs.start.outputs.leg }})
  cleanup: # zizmor: ignore[excessive-permissions]
    needs:
      - start
      - e2e
    if: always()
    runs-on: ${{ inputs.runs-on }}
    environment: ${{ inputs.cleanup-environment }}
    timeout-minutes: 65
    outputs:
      result: ${{ steps.cleanup.outcome == 'success' && 'clean' || 'incomplete' }}
    steps:
      - name: Find cluster-e2e's own commit
        id: commit
        env:
          REPOSITORY: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          SHA: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
        run: |
          if [ -n "$REPOSITORY" ] && [ -n "$SHA" ]; then exit 0; fi
          echo "::error::This runner does not say which commit the workflow is from. Set the variables CLUSTER_E2E_WORKFLOW_REPOSITORY and CLUSTER_E2E_WORKFLOW_SHA."
          exit 1
        if: always()
      - name: Check out cluster-e2e
        id: toolkit
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          ref: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
          path: .cluster-e2e
          persist-credentials: false
        if: always() && steps.commit.outcome == 'success'
      - name: Find the region to sign in to
        id: region
        env:
          REGIONS: ${{ inputs.region }}
        shell: bash
        run: |
          [[ $(sed 's/#.*//' <<< "$REGIONS") =~ [a-z]{2,4}(-[a-z]+)+-[0-9]+ ]] || { echo '::error::region must be an AWS region such as us-east-1, or a list.'; exit 2; }
          echo "first=${BASH_REMATCH[0]}" >> "$GITHUB_OUTPUT"
        if: always() && steps.toolkit.outcome == 'success'
      - name: Get AWS credentials
        id: credentials
        uses: aws-actions/configure-aws-credentials@e6de054238d6b7531b4efff3b6587d9aade6a06c # v6.2.3
        with:
          aws-region: ${{ steps.region.outputs.first }}
          audience: ${{ startsWith(steps.region.outputs.first, 'cn-') && 'sts.amazonaws.com.cn' || 'sts.amazonaws.com' }}
          aws-access-key-id: ${{ secrets.aws-access-key-id }}
          aws-secret-access-key: ${{ secrets.aws-secret-access-key }}
          aws-session-token: ${{ secrets.aws-session-token }}
          role-to-assume: ${{ inputs.cleanup-role-to-assume || inputs.role-to-assume }}
        if: always() && steps.region.outcome == 'success'
      - name: Clean up
        id: cleanup
        if: always() && steps.credentials.outcome == 'success'
        uses: ./.cluster-e2e/actions/cleanup
        with:
          run-id: ${{ github.run_id }}
          name: ${{ inputs.name || 'default' }}
          region: ${{ inputs.region }}
          account-id: ${{ inputs.account-id }}
          exclude: ${{ inputs.exclude }}
      - name: Upload the reports
        if: always()
        continue-on-error: true
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          path: ${{ runner.temp }}/cluster-e2e-report
          if-no-files-found: ignore
          overwrite: true
          name: cluster-e2e-report-${{ needs.start.outputs.leg }}.cleanup
      - name: Sweep up after earlier runs
        if: always() && inputs.sweep-abandoned && steps.credentials.outcome == 'success'
        continue-on-error: true
        timeout-minutes: 10
        uses: ./.cluster-e2e/actions/cleanup
        with:
          region: ${{ inputs.region }}
          account-id: ${{ inputs.account-id }}
          exclude: ${{ inputs.exclude }}
          abandoned: true
          warn-only: true
          timeout: 9m
          summary: false
  report: # zizmor: ignore[excessive-permissions]
    needs:
      - start
      - e2e
      - status
      - cleanup
    if: always() && (inputs.status != '' || inputs.comment && (inputs.pull-request || github.event.pull_request.number))
    runs-on: ${{ inputs.status-runs-on || inputs.runs-on }}
    timeout-minutes: 5
    steps:
      - name: Find cluster-e2e's own commit
        id: commit
        env:
          REPOSITORY: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          SHA: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
        run: |
          if [ -n "$REPOSITORY" ] && [ -n "$SHA" ]; then exit 0; fi
          echo "::error::This runner does not say which commit the workflow is from. Set the variables CLUSTER_E2E_WORKFLOW_REPOSITORY and CLUSTER_E2E_WORKFLOW_SHA."
          exit 1
        if: always()
      - name: Check out cluster-e2e
        id: toolkit
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          ref: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
          path: .cluster-e2e
          persist-credentials: false
        if: always() && steps.commit.outcome == 'success'
      - name: Set the final status
        if: always() && steps.toolkit.outcome == 'success' && inputs.status != '' && needs.start.outputs.leg != ''
        uses: ./.cluster-e2e/actions/status
        with:
          status: ${{ inputs.status }}
          commit: ${{ inputs.ref || (startsWith(github.ref, 'refs/pull/') && github.event.pull_request.head.sha) || github.sha }}
          name: ${{ needs.start.outputs.leg }}
          state: ${{ (needs.e2e.outputs.tests == 'success' || needs.e2e.outputs.tests == 'failure') && needs.e2e.outputs.tests || 'error' }}
      - name: Record how this leg's jobs ended
        id: record
        if: always() && inputs.comment && (inputs.pull-request || github.event.pull_request.number)
        env:
          LEG: ${{ needs.start.outputs.leg }}
          RESULT: ${{ needs.e2e.result == 'success' && needs.cleanup.result == 'success' && 'passed' || 'failed' }}
          ENDINGS: e2e ${{ needs.e2e.result }}, cleanup ${{ needs.cleanup.result }}
        run: |
          mkdir -p "$RUNNER_TEMP/cluster-e2e-jobs"
          printf '{"schemaVersion":1,"commands":[{"command":"jobs","result":"%s","error":"leg %s: %s","startedAt":"%s","steps":[]}]}' \
            "$RESULT" "$LEG" "$ENDINGS" "$(date -u +%FT%TZ)" > "$RUNNER_TEMP/cluster-e2e-jobs/report.json"
      - name: Upload the reports
        if: always() && steps.record.outcome == 'success'
        continue-on-error: true
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: cluster-e2e-report-${{ needs.start.outputs.leg }}.jobs
          path: ${{ runner.temp }}/cluster-e2e-jobs
          overwrite: true
        id: upload
      - name: Download every leg's reports
        if: always() && steps.upload.outcome == 'success'
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: cluster-e2e-report-*
          path: ${{ runner.temp }}/cluster-e2e-reports
      - name: Comment
        if: always() && steps.toolkit.outcome == 'success' && steps.upload.outcome == 'success'
        uses: ./.cluster-e2e/actions/report
        with:
          report-dir: ${{ runner.temp }}/cluster-e2e-reports
          comment: true
          pull-request: ${{ inputs.pull-request }}
