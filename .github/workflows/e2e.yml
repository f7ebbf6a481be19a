# Provisions, validates and tests in one job, and cleans up in another that nothing can cancel with it.
name: e2e # zizmor: ignore[excessive-permissions] see the comment job

on:
  workflow_call:
    inputs:
      region:
        description: The AWS region.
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
      account-id:
        description: Refuse credentials for any other AWS account.
        type: string
      test:
        description: A shell command to run in the checkout once the clusters have passed, with KUBECONFIG set.
        type: string
      control-plane:
        description: standalone, or hosted for a hosted cluster inside a standalone one.
        type: string
        default: standalone
      name:
        description: Tells the jobs of one run apart. Each leg of a matrix must have its own.
        type: string
        default: default
      phases:
        description: The phases to run before the test.
        type: string
        default: ready,ccm,csi
      validate-deletion:
        description: Whether to run the deletion phase after the test.
        type: boolean
        default: true
      kubernetes-version:
        description: As for the provision action.
        type: string
      control-plane-replicas:
        description: As for the provision action.
        type: string
      workers:
        description: As for the provision action.
        type: string
      instance-type:
        description: As for the provision action.
        type: string
      template:
        description: Your own template, as paths in the checkout. With control-plane hosted it is the hosted cluster's.
        type: string
      host-template:
        description: With control-plane hosted, the host's template.
        type: string
      addons:
        description: Manifests for the new cluster, such as a CNI. With control-plane hosted they are the hosted cluster's.
        type: string
      host-addons:
        description: With control-plane hosted, the host's add-ons.
        type: string
      name-variable:
        description: As for the provision action.
        type: string
      variable-files:
        description: As for the provision action.
        type: string
      variables:
        description: As for the provision action.
        type: string
      providers:
        description: As for the provision action.
        type: string
      setup:
        description: As for the provision action.
        type: string
      namespace:
        description: As for the provision action.
        type: string
      extra-tags:
        description: As for the provision action.
        type: string
      ttl:
        description: As for the provision action.
        type: string
      keep-for:
        description: As for the provision action.
        type: string
      keep-on-failure:
        description: As for the provision action.
        type: string
      quota-wait:
        description: As for the provision action.
        type: string
      ingress-url:
        description: As for the validate action.
        type: string
      hollow-nodes:
        description: As for the validate action.
        type: string
      focus:
        description: As for the validate action.
        type: string
      skip:
        description: As for the validate action.
        type: string
      parallel:
        description: As for the validate action.
        type: string
      timeout:
        description: How long each provision, validate and deletion step may take. A whole conformance run needs about 2h.
        type: string
      ref:
        description: What to check out for the test. By default it is what triggered the workflow.
        type: string
      allow-unsafe-pr-checkout:
        description: Lets ref be a fork's commit under pull_request_target. That code then runs with the AWS credentials.
        type: boolean
        default: false
      comment:
        description: Keep one comment with the results on the pull request. It needs the pull-requests write permission.
        type: boolean
        default: false
      runs-on:
        description: A runner with Docker, for kind.
        type: string
        default: ubuntu-latest
      timeout-minutes:
        description: The limit of the e2e job.
        type: number
        default: 180
    secrets:
      aws-access-key-id:
        description: A static key, where OIDC cannot be used.
      aws-secret-access-key:
        description: Its secret.
      aws-session-token:
        description: Its session token, if it has one.
      secret-variables:
        description: As for the provision action.
      ingress-proxy:
        description: As for the validate action.

jobs:
  e2e:
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: ${{ inputs.timeout-minutes }}
    # On this job alone: in a group, cleanup could be cancelled or displaced.
    concurrency:
      group: cluster-e2e-${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}-${{ inputs.name || 'default' }}
      cancel-in-progress: true
    permissions:
      contents: read
      id-token: write # for OIDC
    env:
      CLUSTER_E2E_NAME: ${{ inputs.name || 'default' }}
      CLUSTER_E2E_ACCOUNT_ID: ${{ inputs.account-id }}
      CLUSTER_E2E_KUBERNETES_VERSION: ${{ inputs.kubernetes-version }}
      CLUSTER_E2E_CONTROL_PLANE_REPLICAS: ${{ inputs.control-plane-replicas }}
      CLUSTER_E2E_WORKERS: ${{ inputs.workers }}
      CLUSTER_E2E_INSTANCE_TYPE: ${{ inputs.instance-type }}
      CLUSTER_E2E_PROVIDERS: ${{ inputs.providers }}
      CLUSTER_E2E_SETUP: ${{ inputs.setup }}
      CLUSTER_E2E_NAMESPACE: ${{ inputs.namespace }}
      CLUSTER_E2E_EXTRA_TAGS: ${{ inputs.extra-tags }}
      CLUSTER_E2E_TTL: ${{ inputs.ttl }}
      CLUSTER_E2E_KEEP_FOR: ${{ inputs.keep-for }}
      CLUSTER_E2E_KEEP_ON_FAILURE: ${{ inputs.keep-on-failure }}
      CLUSTER_E2E_QUOTA_WAIT: ${{ inputs.quota-wait }}
      CLUSTER_E2E_INGRESS_URL: ${{ inputs.ingress-url }}
      CLUSTER_E2E_HOLLOW_NODES: ${{ inputs.hollow-nodes }}
      CLUSTER_E2E_FOCUS: ${{ inputs.focus }}
      CLUSTER_E2E_SKIP: ${{ inputs.skip }}
      CLUSTER_E2E_PARALLEL: ${{ inputs.parallel }}
      CLUSTER_E2E_INGRESS_PROXY: ${{ secrets.ingress-proxy }}
      # One summary at the end, so that it leads with the verdict.
      CLUSTER_E2E_SUMMARY: 'false'
    steps:
      - name: Check the inputs
        env:
          CONTROL_PLANE: ${{ inputs.control-plane }}
          DELETES_EARLY: ${{ contains(inputs.phases, 'deletion') }}
        run: |
          if [ "$CONTROL_PLANE" != standalone ] && [ "$CONTROL_PLANE" != hosted ]; then
            echo "::error::control-plane must be one of: standalone, hosted."
            exit 2
          elif [ "$DELETES_EARLY" = true ]; then
            echo "::error::phases run before the test, and so cannot include deletion. It runs afterwards, unless validate-deletion is false."
            exit 2
          fi
      - name: Check out the caller
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ inputs.ref }}
          allow-unsafe-pr-checkout: ${{ inputs.allow-unsafe-pr-checkout }}
          persist-credentials: false
      - name: Find cluster-e2e's own commit
        id: commit
        env:
          REPOSITORY: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          SHA: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
        run: |
          if [ -z "$REPOSITORY" ] || [ -z "$SHA" ]; then
            echo "::error::This runner does not say which commit the workflow is from. Set the variables CLUSTER_E2E_WORKFLOW_REPOSITORY and CLUSTER_E2E_WORKFLOW_SHA."
            exit 1
          fi
      - name: Check out cluster-e2e
        id: toolkit
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          ref: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
          path: .cluster-e2e
          persist-credentials: false
      - name: Get AWS credentials
        uses: aws-actions/configure-aws-credentials@e6de054238d6b7531b4efff3b6587d9aade6a06c # v6.2.3
        with:
          aws-region: ${{ inputs.region }}
          role-to-assume: ${{ inputs.role-to-assume }}
          role-duration-seconds: ${{ inputs.role-duration-seconds }}
          aws-access-key-id: ${{ secrets.aws-access-key-id }}
          aws-secret-access-key: ${{ secrets.aws-secret-access-key }}
          aws-session-token: ${{ secrets.aws-session-token }}

      - name: Provision standalone
        id: standalone
        uses: ./.cluster-e2e/actions/provision
        with:
          timeout: ${{ inputs.timeout }}
          control-plane: standalone
          template: ${{ inputs.control-plane == 'hosted' && inputs.host-template || inputs.control-plane != 'hosted' && inputs.template || '' }}
          addons: ${{ inputs.control-plane == 'hosted' && inputs.host-addons || inputs.control-plane != 'hosted' && inputs.addons || '' }}
          name-variable: ${{ inputs.name-variable }}
          variable-files: ${{ inputs.variable-files }}
          variables: ${{ inputs.variables }}
          secret-variables: ${{ secrets.secret-variables }}
      - name: Validate standalone
        uses: ./.cluster-e2e/actions/validate
        with:
          timeout: ${{ inputs.timeout }}
          phases: ${{ inputs.phases }}
          cluster-name: ${{ steps.standalone.outputs.cluster-name }}
          kubeconfig: ${{ steps.standalone.outputs.kubeconfig }}
          management-kubeconfig: ${{ steps.standalone.outputs.management-kubeconfig }}
      - name: Provision hosted
        id: hosted
        if: inputs.control-plane == 'hosted'
        uses: ./.cluster-e2e/actions/provision
        with:
          timeout: ${{ inputs.timeout }}
          control-plane: hosted
          template: ${{ inputs.template }}
          addons: ${{ inputs.addons }}
          name-variable: ${{ inputs.name-variable }}
          variable-files: ${{ inputs.variable-files }}
          variables: ${{ inputs.variables }}
          secret-variables: ${{ secrets.secret-variables }}
      - name: Validate hosted
        if: inputs.control-plane == 'hosted'
        uses: ./.cluster-e2e/actions/validate
        with:
          timeout: ${{ inputs.timeout }}
          phases: ${{ inputs.phases }}
          cluster-name: ${{ steps.hosted.outputs.cluster-name }}
          kubeconfig: ${{ steps.hosted.outputs.kubeconfig }}
          management-kubeconfig: ${{ steps.hosted.outputs.management-kubeconfig }}
      - name: Test
        if: inputs.test != ''
        uses: ./.cluster-e2e/actions/test
        with:
          command: ${{ inputs.test }}
          cluster-name: ${{ steps.hosted.outputs.cluster-name || steps.standalone.outputs.cluster-name }}
          kubeconfig: ${{ steps.hosted.outputs.kubeconfig || steps.standalone.outputs.kubeconfig }}
          management-kubeconfig: ${{ steps.hosted.outputs.management-kubeconfig || steps.standalone.outputs.management-kubeconfig }}
      - name: Validate the deletion of hosted
        if: inputs.validate-deletion && inputs.keep-for == '' && inputs.control-plane == 'hosted'
        uses: ./.cluster-e2e/actions/validate
        with:
          timeout: ${{ inputs.timeout }}
          phases: deletion
          cluster-name: ${{ steps.hosted.outputs.cluster-name }}
          kubeconfig: ${{ steps.hosted.outputs.kubeconfig }}
          management-kubeconfig: ${{ steps.hosted.outputs.management-kubeconfig }}
      - name: Validate the deletion of standalone
        if: inputs.validate-deletion && inputs.keep-for == ''
        uses: ./.cluster-e2e/actions/validate
        with:
          timeout: ${{ inputs.timeout }}
          phases: deletion
          cluster-name: ${{ steps.standalone.outputs.cluster-name }}
          kubeconfig: ${{ steps.standalone.outputs.kubeconfig }}
          management-kubeconfig: ${{ steps.standalone.outputs.management-kubeconfig }}

      # On a runner that lives on, kind would outlast a cancel and make anew whatever cleanup deletes.
      - name: Remove kind
        if: always() && steps.toolkit.outcome == 'success'
        uses: ./.cluster-e2e/actions/cleanup
        with:
          kind-only: true
      - name: Summarise
        if: always() && steps.toolkit.outcome == 'success'
        uses: ./.cluster-e2e/actions/report
      - name: Upload the reports
        if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: cluster-e2e-report-${{ inputs.name || 'default' }}.e2e
          path: ${{ runner.temp }}/cluster-e2e-report
          if-no-files-found: ignore
          overwrite: true

  # It knows only the run's id and the leg's name, so it works whatever became of the other job.
  cleanup:
    needs: e2e
    if: always()
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 20
    permissions:
      contents: read
      id-token: write # for OIDC
    steps:
      - name: Find cluster-e2e's own commit
        id: commit
        if: always()
        env:
          REPOSITORY: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          SHA: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
        run: |
          if [ -z "$REPOSITORY" ] || [ -z "$SHA" ]; then
            echo "::error::This runner does not say which commit the workflow is from. Set the variables CLUSTER_E2E_WORKFLOW_REPOSITORY and CLUSTER_E2E_WORKFLOW_SHA."
            exit 1
          fi
      - name: Check out cluster-e2e
        id: toolkit
        if: always() && steps.commit.outcome == 'success'
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          ref: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
          path: .cluster-e2e
          persist-credentials: false
      - name: Get AWS credentials afresh
        id: credentials
        if: always() && steps.toolkit.outcome == 'success'
        uses: aws-actions/configure-aws-credentials@e6de054238d6b7531b4efff3b6587d9aade6a06c # v6.2.3
        with:
          aws-region: ${{ inputs.region }}
          role-to-assume: ${{ inputs.cleanup-role-to-assume || inputs.role-to-assume }}
          aws-access-key-id: ${{ secrets.aws-access-key-id }}
          aws-secret-access-key: ${{ secrets.aws-secret-access-key }}
          aws-session-token: ${{ secrets.aws-session-token }}
      - name: Clean up
        if: always() && steps.credentials.outcome == 'success'
        uses: ./.cluster-e2e/actions/cleanup
        with:
          run-id: ${{ github.run_id }}
          name: ${{ inputs.name || 'default' }}
          region: ${{ inputs.region }}
          account-id: ${{ inputs.account-id }}
      - name: Upload the report
        if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: cluster-e2e-report-${{ inputs.name || 'default' }}.cleanup
          path: ${{ runner.temp }}/cluster-e2e-report
          if-no-files-found: ignore
          overwrite: true

  # It declares no permissions, and so has the caller's: asking for one that the caller has not granted
  # would stop the whole workflow from starting. It runs none of the pull request's code.
  comment: # zizmor: ignore[excessive-permissions]
    needs: [e2e, cleanup]
    if: always() && inputs.comment && github.event.pull_request.number
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 5
    steps:
      - name: Find cluster-e2e's own commit
        id: commit
        if: always()
        env:
          REPOSITORY: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          SHA: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
        run: |
          if [ -z "$REPOSITORY" ] || [ -z "$SHA" ]; then
            echo "::error::This runner does not say which commit the workflow is from. Set the variables CLUSTER_E2E_WORKFLOW_REPOSITORY and CLUSTER_E2E_WORKFLOW_SHA."
            exit 1
          fi
      - name: Check out cluster-e2e
        id: toolkit
        if: always() && steps.commit.outcome == 'success'
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository || vars.CLUSTER_E2E_WORKFLOW_REPOSITORY }}
          ref: ${{ job.workflow_sha || vars.CLUSTER_E2E_WORKFLOW_SHA }}
          path: .cluster-e2e
          persist-credentials: false
      # A job that dies writes no report, and its silence must not read as a pass.
      - name: Record how this leg's jobs ended
        if: always()
        env:
          LEG: ${{ inputs.name || 'default' }}
          RESULT: ${{ needs.e2e.result == 'success' && needs.cleanup.result == 'success' && 'passed' || 'failed' }}
          ENDINGS: e2e ${{ needs.e2e.result }}, cleanup ${{ needs.cleanup.result }}
        run: |
          mkdir -p "$RUNNER_TEMP/cluster-e2e-jobs"
          printf '{"schemaVersion":1,"commands":[{"command":"jobs","result":"%s","error":"leg %s: %s","startedAt":"%s","steps":[]}]}' \
            "$RESULT" "$(printf %s "$LEG" | tr -cd a-z0-9-)" "$ENDINGS" "$(date -u +%FT%TZ)" > "$RUNNER_TEMP/cluster-e2e-jobs/report.json"
      - name: Upload that
        if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: cluster-e2e-report-${{ inputs.name || 'default' }}.jobs
          path: ${{ runner.temp }}/cluster-e2e-jobs
          overwrite: true
      - name: Download every leg's reports
        if: always()
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: cluster-e2e-report-*
          path: ${{ runner.temp }}/cluster-e2e-reports
      - name: Comment
        if: always() && steps.toolkit.outcome == 'success'
        uses: ./.cluster-e2e/actions/report
        with:
          report-dir: ${{ runner.temp }}/cluster-e2e-reports
          comment: true
