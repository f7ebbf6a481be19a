# A caller of commit 8ac87a9, with both ways to use it. Never edit this.
on: pull_request
permissions: { contents: read, id-token: write }
jobs:
  reusable:
    uses: OWNER/cluster-e2e/.github/workflows/e2e.yml@main
    with:
      region: us-east-1
      role-to-assume: ${{ vars.AWS_ROLE }}
      account-id: '123456789012'
      name: old
      control-plane: standalone
      host-template: only-for-hosted.yaml
      phases: ready
      workers: '2'
      namespace: team
      extra-tags: team=ci
      ttl: 3h
      timeout: 10m
      validate-deletion: false
      test: echo "$CLUSTER_E2E_NAME $E2E_CLUSTER_NAME has $(kubectl get nodes -o name | wc -l) nodes"
  composite:
    needs: reusable
    runs-on: ubuntu-latest
    steps:
      - uses: aws-actions/configure-aws-credentials@e6de054238d6b7531b4efff3b6587d9aade6a06c
        with: { aws-region: us-east-1, role-to-assume: '${{ vars.AWS_ROLE }}' }
      - id: made
        uses: OWNER/cluster-e2e/actions/provision@main
        with: { name: steps }
      - id: validated
        uses: OWNER/cluster-e2e/actions/validate@main
        with:
          phases: ready
          cluster-name: ${{ steps.made.outputs.cluster-name }}
          management-kubeconfig: ${{ steps.made.outputs.management-kubeconfig }}
      - id: cleaned
        if: always()
        uses: OWNER/cluster-e2e/actions/cleanup@main
        with: { name: steps }
      - run: echo "steps ${{ steps.validated.outputs.result }}, ${{ steps.cleaned.outputs.remaining }} remaining"
