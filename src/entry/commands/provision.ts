import { connectAws } from '../../aws/client.js';
import { InputError } from '../../base/errors.js';
import { DEFAULT_LEG, freshRunId } from '../../identity/names.js';
import { inContext } from '../../kube/kubeconfig.js';
import { cleanupCommandFor, type ProvisionOptions } from '../../provisioners/cluster-api/options.js';
import { provision, renderManifests, type Provisioned } from '../../provisioners/cluster-api/provision.js';
import type { Context } from '../../report/events.js';
import type { Outcome, Perform } from '../command.js';
import type { Values } from '../../base/options.js';
import type { provisionOptions } from '../options/tables.js';
import { attemptOf, githubOf, requireRegion } from './environment.js';

export const performProvision: Perform<typeof provisionOptions> = async (values, session) => {
  const options = await toProvisionOptions(values, session.env);
  if (values['dry-run']) return printManifests(options, session);
  // Said before anything is made: a fresh run id is known nowhere else, and this process may be killed.
  const onClaim = (name: string): void =>
    session.report({ type: 'info', text: `making ${name}. To remove it: ${cleanupCommandFor(options)}` });
  const clients = { connectAws, github: githubOf(values['github-token'], session.env), onClaim };
  const cluster = await provision(options, clients, session);
  const outputs = outputsOf(cluster);
  const data = { result: 'passed', runId: options.leg.runId, ...cluster };
  return {
    passed: true,
    data,
    outputs,
    lines: Object.entries({ 'run-id': data.runId, ...outputs }).map((pair) => pair.join(': ')),
  };
};

export async function printManifests(options: ProvisionOptions, context: Context): Promise<Outcome> {
  const manifests = await renderManifests(options, context);
  return { passed: true, data: { result: 'passed', manifests }, lines: [manifests.trimEnd()] };
}

export const outputsOf = ({
  clusterName,
  kubeconfig,
  managementKubeconfig,
}: Provisioned): Record<string, string> => ({
  'cluster-name': clusterName,
  kubeconfig,
  'management-kubeconfig': managementKubeconfig,
});

export async function toProvisionOptions(
  values: Values<typeof provisionOptions>,
  env: NodeJS.ProcessEnv,
): Promise<ProvisionOptions> {
  // Legs that start together would each find the name free, and the first to end would sweep them all.
  if (
    (values['matrix-size'] ?? 1) > 1 &&
    values.name === DEFAULT_LEG &&
    values['run-id'] === env.GITHUB_RUN_ID
  ) {
    throw new InputError('This job is one leg of a matrix, and needs a name of its own.');
  }
  return {
    controlPlane: values['control-plane'],
    leg: { runId: values['run-id'] ?? freshRunId(), attempt: attemptOf(env), name: values.name },
    region: requireRegion(values.region),
    host: values.host,
    managementKubeconfig: await inContext(values['management-kubeconfig'], values['management-context']),
    namespace: values.namespace,
    version: values['kubernetes-version'],
    controlPlaneReplicas: values['control-plane-replicas'],
    workers: values.workers,
    instanceType: values['instance-type'],
    template: values.template,
    addons: values.addons,
    variableFiles: values['variable-files'],
    nameVariable: values['name-variable'],
    variables: { ...values.variables, ...values['secret-variables'] },
    secretNames: Object.keys(values['secret-variables'] ?? {}),
    env,
    providers: values.providers,
    setup: values.setup,
    extraTags: values['extra-tags'] ?? {},
    ttlMs: values.ttl,
    keepForMs: values['keep-for'],
    keepOnFailureMs: values['keep-on-failure'],
    quotaWaitMs: values['quota-wait'],
    accountId: values['account-id'],
    repository: values.repository,
    timeoutMs: values.timeout,
  };
}
