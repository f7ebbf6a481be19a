# Tests a fork's commit once a maintainer has read it and added the label `e2e`.
# The approval is the labelling event, and covers only the commit that it saw: after another push,
# remove the label and add it again. That commit's code runs with the AWS credentials.
# A public repository must allow pull_request_target in its Actions policy.
name: e2e
on: # zizmor: ignore[dangerous-triggers] see above
  pull_request_target:
    types: [labeled]
permissions: {}
jobs:
  e2e:
    if: github.event.label.name == 'e2e'
    uses: OWNER/cluster-e2e/.github/workflows/e2e.yml@main
    permissions:
      contents: read
      id-token: write # for OIDC
    with:
      region: us-east-1
      role-to-assume: ${{ vars.AWS_ROLE }}
      ref: ${{ github.event.pull_request.head.sha }}
      allow-unsafe-pr-checkout: true
      test: make test-e2e
