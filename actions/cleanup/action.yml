# Written by `npm run generate`.
name: cluster-e2e cleanup
description: Delete what a run or a cluster left in AWS, found by its tags and names.
inputs:
  run-id:
    description: Selects a run, over all its attempts. With no selector, a workflow cleans up its own run.
  name:
    description: Narrows a run to one leg. The unnamed leg is `default`.
  up-to-attempt:
    description: Narrows a run to this attempt and earlier ones, which spares a re-run that is alive.
  cluster-name:
    description: Selects clusters by their exact names, whichever tool made them.
  cluster-prefix:
    description: With `older-than`, selects clusters whose names start so, whichever tool made them.
  older-than:
    description: Narrows `cluster-prefix` or `tags` to the clusters, VPCs and stacks whose newest
      resource is older than this. `0s` takes any age.
  tags:
    description: Selects what carries all of these tags, as a list of `key=value`.
  cluster-tag:
    description: The keys of your own tags whose value names the cluster that owns a resource, as a
      list. It selects nothing by itself.
  include-shared:
    description: 'With `tags`, also delete what is `shared` with a cluster, unless that cluster is alive
      and stays. Default: `false`.'
  abandoned:
    description: "Selects this repository's clusters that have expired or whose run has completed.
      Default: `false`."
  dry-run:
    description: 'List what would be deleted, and change nothing. Default: `false`.'
  ignore-keep:
    description: 'Also delete clusters whose keep tag is in force. Default: `false`.'
  exclude:
    description: What cleanup leaves alone and does not count as a leak, as a list of services (`iam`),
      kinds (`kms-key`), resource ids and regions. An excluded service or region is not listed, so
      the role needs no rights there.
  kind-only:
    description: "Only stop the run's kind clusters on this machine, and tag the volumes and load
      balancers that do not name their cluster. It deletes nothing in AWS, and passes without
      credentials. Default: `false`."
  warn-only:
    description: 'Whatever is left or goes wrong is a warning, and the exit code is 0. Default: `false`.'
  max-vpcs:
    description: 'The most VPCs that `tags` may select, or delete anything in. Default: `10`.'
  management-kubeconfig:
    description: A cluster that lives on. Its selected Cluster objects are deleted first, so that
      nothing is made anew, and then all else of theirs.
  management-context:
    description: The context to use in `management-kubeconfig`, if not its current one.
  host:
    description: Also look for Cluster objects in this host, which `management-kubeconfig` manages.
  github-token:
    description: 'Lets `abandoned` ask GitHub whether a run has completed. It needs `actions: read`.'
    default: ${{ github.token }}
  region:
    description: The AWS regions, as a list, or `all` for every enabled one. IAM, S3 and Route 53 are
      swept whatever it says.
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
    description: 'After this long it stops, and names what is left. Default: `45m`.'
outputs:
  deleted:
    description: How many resources were deleted.
    value: ${{ steps.cleanup.outputs.deleted }}
  remaining:
    description: How many selected resources are still there.
    value: ${{ steps.cleanup.outputs.remaining }}
  report-dir:
    description: The folder that holds the reports.
    value: ${{ steps.cleanup.outputs.report-dir }}
runs:
  using: composite
  steps:
    - id: cleanup
      if: always()
      shell: bash
      env:
        CLUSTER_E2E_INPUTS: ${{ toJSON(inputs) }}
      run: exec sh "$GITHUB_ACTION_PATH/../launch.sh" cleanup
