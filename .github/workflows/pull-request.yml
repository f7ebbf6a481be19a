# A real run of this repository's own change, on pull requests with the label `e2e`.
# It is skipped until the variable AWS_ROLE names a role from examples/aws/roles.yml.
name: pull-request

on:
  pull_request:
    types: [labeled, opened, synchronize, reopened]

permissions: {}

jobs:
  e2e:
    if: >-
      vars.AWS_ROLE != ''
      && contains(github.event.pull_request.labels.*.name, 'e2e')
      && github.event.pull_request.head.repo.full_name == github.repository
      && github.event.pull_request.user.login != 'dependabot[bot]'
    uses: ./.github/workflows/e2e.yml
    permissions:
      contents: read
      id-token: write # for OIDC
      pull-requests: write # for the comment
    with:
      region: ${{ vars.AWS_REGION || 'us-east-1' }}
      role-to-assume: ${{ vars.AWS_ROLE }}
      cleanup-role-to-assume: ${{ vars.AWS_CLEANUP_ROLE }}
      control-plane: hosted
      comment: true
