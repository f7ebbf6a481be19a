# The three actions, for when you need steps of your own between them.
# Provision and test in one job, or "re-run failed jobs" tests a cluster that is gone.
name: e2e
on: pull_request
permissions: {}
jobs:
  e2e:
    # Nobody has read a fork's code or Dependabot's, so they get no credentials. See fork.yml.
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository
      && github.event.pull_request.user.login != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 180
    concurrency:
      group: e2e-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    permissions:
      contents: read
      id-token: write # for OIDC
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: aws-actions/configure-aws-credentials@e6de054238d6b7531b4efff3b6587d9aade6a06c # v6.2.3
        with:
          aws-region: us-east-1
          role-to-assume: ${{ vars.AWS_ROLE }}
          role-duration-seconds: 14400
      - id: cluster
        uses: OWNER/cluster-e2e/actions/provision@v1
      - uses: OWNER/cluster-e2e/actions/validate@v1
        with:
          cluster-name: ${{ steps.cluster.outputs.cluster-name }}
          management-kubeconfig: ${{ steps.cluster.outputs.management-kubeconfig }}
      - run: make test-e2e
        env:
          KUBECONFIG: ${{ steps.cluster.outputs.kubeconfig }}
      - uses: OWNER/cluster-e2e/actions/validate@v1
        with:
          phases: deletion
          cluster-name: ${{ steps.cluster.outputs.cluster-name }}
          management-kubeconfig: ${{ steps.cluster.outputs.management-kubeconfig }}
      # Stops kind, and tags what only the cluster knows to be its own, for the cleanup job.
      - if: always()
        uses: OWNER/cluster-e2e/actions/cleanup@v1
        with:
          kind-only: true

  # No concurrency group, no approval, no output of the other job, and always() on every step.
  cleanup:
    needs: e2e
    if: always() && needs.e2e.result != 'skipped'
    runs-on: ubuntu-latest
    timeout-minutes: 55
    permissions:
      id-token: write # for OIDC
    steps:
      - id: credentials
        if: always()
        uses: aws-actions/configure-aws-credentials@e6de054238d6b7531b4efff3b6587d9aade6a06c # v6.2.3
        with:
          aws-region: us-east-1
          role-to-assume: ${{ vars.AWS_ROLE }}
      - if: always() && steps.credentials.outcome == 'success'
        uses: OWNER/cluster-e2e/actions/cleanup@v1
