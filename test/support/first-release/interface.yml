# What commit 8ac87a9 offered, each with its type and default. Never edit this.
action.yml:
  inputs:
    control-plane: ''
    host: ''
    management-kubeconfig: ''
    management-context: ''
    namespace: ''
    run-id: ''
    name: ''
    matrix-size: ${{ strategy.job-total }}
    kubernetes-version: ''
    control-plane-replicas: ''
    workers: ''
    instance-type: ''
    template: ''
    variables: ''
    secret-variables: ''
    providers: ''
    setup: ''
    extra-tags: ''
    ttl: ''
    keep-for: ''
    keep-on-failure: ''
    quota-wait: ''
    github-token: ${{ github.token }}
    host-template: ''
    phases: ''
    data-path: ''
    probe-image: ''
    ingress-url: ''
    ingress-proxy: ''
    hollow-nodes: ''
    focus: ''
    skip: ''
    parallel: ''
    conformance-image: ''
    dry-run: ''
    region: ''
    report-dir: ''
    summary: ''
    account-id: ''
    repository: ''
    timeout: ''
  outputs:
    cluster-name: ''
    kubeconfig: ''
    management-kubeconfig: ''
    result: ''
    report-dir: ''
actions/provision/action.yml:
  inputs:
    control-plane: ''
    host: ''
    management-kubeconfig: ''
    management-context: ''
    namespace: ''
    run-id: ''
    name: ''
    matrix-size: ${{ strategy.job-total }}
    kubernetes-version: ''
    control-plane-replicas: ''
    workers: ''
    instance-type: ''
    template: ''
    variables: ''
    secret-variables: ''
    providers: ''
    setup: ''
    extra-tags: ''
    ttl: ''
    keep-for: ''
    keep-on-failure: ''
    quota-wait: ''
    github-token: ${{ github.token }}
    dry-run: ''
    region: ''
    report-dir: ''
    summary: ''
    account-id: ''
    repository: ''
    timeout: ''
  outputs:
    cluster-name: ''
    kubeconfig: ''
    management-kubeconfig: ''
    report-dir: ''
actions/validate/action.yml:
  inputs:
    kubeconfig: ''
    context: ''
    phases: ''
    cluster-name: ''
    management-kubeconfig: ''
    management-context: ''
    namespace: ''
    data-path: ''
    probe-image: ''
    ingress-url: ''
    ingress-proxy: ''
    hollow-nodes: ''
    focus: ''
    skip: ''
    parallel: ''
    conformance-image: ''
    conformance-results: ''
    keep-on-failure: ''
    region: ''
    report-dir: ''
    summary: ''
    account-id: ''
    repository: ''
    timeout: ''
  outputs:
    result: ''
    report-dir: ''
actions/cleanup/action.yml:
  inputs:
    run-id: ''
    name: ''
    up-to-attempt: ''
    cluster-name: ''
    tags: ''
    abandoned: ''
    dry-run: ''
    ignore-keep: ''
    kind-only: ''
    max-vpcs: ''
    management-kubeconfig: ''
    management-context: ''
    host: ''
    github-token: ${{ github.token }}
    region: ''
    report-dir: ''
    summary: ''
    account-id: ''
    repository: ''
    timeout: ''
  outputs:
    deleted: ''
    remaining: ''
    report-dir: ''
actions/test/action.yml:
  inputs:
    command: ''
    kubeconfig: ''
    cluster-name: ''
    management-kubeconfig: ''
    namespace: ''
    keep-on-failure: ''
    region: ''
    report-dir: ''
    summary: ''
    timeout: ''
  outputs:
    result: ''
    report-dir: ''
actions/report/action.yml:
  inputs:
    report-dir: ''
    comment: ''
    github-token: ${{ github.token }}
    repository: ''
.github/workflows/e2e.yml:
  inputs:
    region: string required
    role-to-assume: string
    cleanup-role-to-assume: string
    role-duration-seconds: number 14400
    account-id: string
    test: string
    control-plane: string standalone
    name: string default
    phases: string ready,ccm,csi
    validate-deletion: boolean true
    kubernetes-version: string
    control-plane-replicas: string
    workers: string
    instance-type: string
    template: string
    host-template: string
    variables: string
    providers: string
    setup: string
    namespace: string
    extra-tags: string
    ttl: string
    keep-for: string
    keep-on-failure: string
    quota-wait: string
    ingress-url: string
    hollow-nodes: string
    focus: string
    skip: string
    parallel: string
    timeout: string
    ref: string
    allow-unsafe-pr-checkout: boolean false
    comment: boolean false
    runs-on: string ubuntu-latest
    timeout-minutes: number 180
  secrets:
    aws-access-key-id: ''
    aws-secret-access-key: ''
    aws-session-token: ''
    secret-variables: ''
    ingress-proxy: ''
