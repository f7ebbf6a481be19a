import { connectAws } from '../../aws/client.js';
import { variable } from '../../base/folders.js';
import { inContext } from '../../kube/kubeconfig.js';
import { titleOf, type StepResult } from '../../report/events.js';
import type { PhaseSettings } from '../../phases/runner/phase.js';
import { validate } from '../../phases/runner/validate.js';
import type { Perform } from '../command.js';
import type { Values } from '../../base/options.js';
import type { phaseOptions } from '../options/phase-table.js';
import type { validateOptions } from '../options/tables.js';

export const performValidate: Perform<typeof validateOptions> = async (values, session) => {
  const managementKubeconfig = await inContext(values['management-kubeconfig'], values['management-context']);
  // With a management cluster, KUBECONFIG may well open that one, and not the cluster that was named.
  const ambient = managementKubeconfig === undefined ? variable('KUBECONFIG', session.env) : undefined;
  const options = {
    phases: values.phases,
    kubeconfig: await inContext(values.kubeconfig ?? ambient, values.context),
    clusterName: values['cluster-name'],
    managementKubeconfig,
    namespace: values.namespace,
    region: values.region,
    accountId: values['account-id'],
    repository: values.repository,
    ...toPhaseSettings(values),
    conformanceResults: values['conformance-results'],
    keepOnFailureMs: values['keep-on-failure'],
    timeoutMs: values.timeout,
  };
  const data = await validate(options, connectAws, session);
  const { result, phases } = data;
  return {
    passed: result === 'passed',
    data,
    outputs: { result },
    lines: [...describePhases(phases), `result: ${result}`],
  };
};

export const toPhaseSettings = (values: Values<typeof phaseOptions>): PhaseSettings => ({
  dataPath: values['data-path'],
  probeImage: values['probe-image'],
  ingressUrl: values['ingress-url'],
  ingressProxy: values['ingress-proxy'],
  hollowNodes: values['hollow-nodes'],
  focus: values.focus,
  skip: values.skip,
  parallel: values.parallel,
  conformanceImage: values['conformance-image'],
});

export const describePhases = (phases: StepResult[]): string[] =>
  phases.flatMap((phase) => [
    `${phase.status.padEnd(7)} ${titleOf(phase)}: ${phase.message}`,
    ...phase.skipped.map((text) => `        skipped ${text}`),
  ]);
