import type { Options } from '../base/options.js';
import { boolean, text } from '../base/values.js';
import {
  commonOptions,
  dryRunOption,
  keepOnFailureOption,
  namespaceOption,
  objectName,
  timeLimit,
} from '../cluster/options.js';
import { PHASE_NAMES, phaseOptions, phasesOption } from '../phases/runner/options.js';
import { clusterOptions, stageOptions } from '../provisioners/index.js';

export const rootActionOptions = {
  ...clusterOptions,
  ...stageOptions,
  phases: {
    ...phasesOption('ready,ccm,csi'),
    description: `The phases to run, from: ${PHASE_NAMES.filter((name) => name !== 'deletion').join(', ')}.`,
  },
  ...phaseOptions,
  'dry-run': dryRunOption("Print the first cluster's manifests as YAML and make nothing."),
  ...commonOptions,
  timeout: {
    description:
      'How long each stage may take: provisioning a cluster, validating it, the tests, a deletion.',
    value: timeLimit,
    default: '40m',
  },
} satisfies Options;

export const runOptions = {
  test: {
    description: 'A shell command to run once the clusters have passed, with `KUBECONFIG` set.',
    value: text,
  },
  ...rootActionOptions,
  phases: phasesOption('ready,ccm,csi,deletion'),
} satisfies Options;

export const lifecycleOptions = {
  ...rootActionOptions,
  test: runOptions.test,
  'validate-deletion': {
    description: 'Whether to run the deletion phase after the test.',
    value: boolean,
    default: 'true',
  },
} satisfies Options;

export const TEST_HOURS = 6;

export const testOptions = {
  command: { description: 'The shell command, run by `sh -e`.', value: text },
  kubeconfig: { description: 'Given to it as `KUBECONFIG`.', value: text },
  'cluster-name': { description: 'Given to it as `E2E_CLUSTER_NAME`.', value: objectName },
  'management-kubeconfig': { description: 'Given to it as `E2E_MANAGEMENT_KUBECONFIG`.', value: text },
  namespace: namespaceOption,
  'keep-on-failure': keepOnFailureOption,
  region: commonOptions.region,
  'report-dir': commonOptions['report-dir'],
  summary: commonOptions.summary,
  timeout: { description: 'How long it may take.', value: timeLimit, default: `${TEST_HOURS}h` },
} satisfies Options;
