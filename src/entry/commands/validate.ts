import { connectAws } from '../../aws/client.js';
import { variable } from '../../base/folders.js';
import { inContext } from '../../kube/kubeconfig.js';
import { validate } from '../../lifecycle/validate.js';
import { validateOptions } from '../../phases/runner/options.js';
import { openerOf, openOptions } from '../../provisioners/index.js';
import { titleOf, type StepResult } from '../../report/events.js';
import { REPORT_OUTPUT, RESULT_OUTPUT, type Command } from '../command.js';

const options = { ...validateOptions, ...openOptions };

export const command: Command<typeof options> = {
  options,
  outputs: { ...RESULT_OUTPUT, ...REPORT_OUTPUT },
  async perform(settings, session) {
    const managementKubeconfig = await inContext(settings.managementKubeconfig, settings.managementContext);
    // Where the cluster is found by its name, KUBECONFIG may well open another, such as its management cluster.
    const isFoundByName =
      managementKubeconfig !== undefined ||
      (openerOf(settings.provisioner)?.opensByName === true && settings.clusterName !== undefined);
    const ambient = isFoundByName ? undefined : variable('KUBECONFIG', session.env);
    const kubeconfig = await inContext(settings.kubeconfig ?? ambient, settings.context);
    const data = await validate({ ...settings, kubeconfig, managementKubeconfig }, connectAws, session);
    const { result, phases } = data;
    return {
      passed: result === 'passed',
      data,
      outputs: { result },
      lines: [...describePhases(phases), `result: ${result}`],
    };
  },
};

export const describePhases = (phases: StepResult[]): string[] =>
  phases.flatMap((phase) => [
    `${phase.status.padEnd(7)} ${titleOf(phase)}: ${phase.message}`,
    ...(phase.failedTests ?? []).map(({ name }) => `        failed ${name}`),
    ...phase.skipped.map((text) => `        skipped ${text}`),
  ]);
