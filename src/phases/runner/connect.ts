import { confirmAccount } from '../../aws/account.js';
import type { ConnectAws } from '../../aws/client.js';
import { SECOND } from '../../base/duration.js';
import { messageOf } from '../../base/errors.js';
import { Kube } from '../../kube/client.js';
import { awsClusterOf, readKubeconfigOf, requireCluster } from '../../provisioners/cluster-api/kinds.js';
import { loadKubeconfig, parseKubeconfig } from '../../kube/kubeconfig.js';
import { statusOf } from '../../kube/transport.js';
import type { Step } from '../../report/events.js';
import type { ValidateOptions } from './options.js';
import type { PhaseName, Subject } from './phase.js';

/** Long enough for an API server to restart, short enough to report a vanished cluster promptly. */
const TIME_TO_CONNECT = 20 * SECOND;
const ASK_AWS: PhaseName[] = ['ccm', 'csi', 'deletion'];

export async function connect(
  options: ValidateOptions,
  connectAws: ConnectAws,
  { signal, hide }: Step,
): Promise<Pick<Subject, 'guest' | 'managed' | 'aws'>> {
  const { clusterName: name, namespace } = options;
  const open = (path: string | undefined): Kube | undefined =>
    path === undefined ? undefined : Kube.connect(loadKubeconfig(path, hide), { signal });
  const management = open(options.managementKubeconfig);
  let guest = open(options.kubeconfig);
  let { region } = options;

  const managed = management && name !== undefined ? { management, ref: { name, namespace } } : undefined;
  if (managed) {
    await answers(managed.management);
    const cluster = await requireCluster(managed.management, managed.ref);
    region = (await awsClusterOf(managed.management, cluster))?.spec?.region ?? region;
    const own = guest ? undefined : await readKubeconfigOf(managed.management, managed.ref);
    if (own !== undefined) guest = Kube.connect(parseKubeconfig(own, hide), { signal });
  }
  if (!guest) throw new Error(`The cluster has no kubeconfig Secret yet.`);
  if (options.phases.some((phase) => phase !== 'deletion')) await answers(guest);

  const needsAws = name !== undefined && options.phases.some((phase) => ASK_AWS.includes(phase));
  const aws = needsAws && region !== undefined ? connectAws({ region, signal }) : undefined;
  if (aws) await confirmAccount(aws, options.accountId);
  return { guest, managed, aws };
}

async function answers(kube: Kube): Promise<void> {
  try {
    await kube.with({ patienceMs: TIME_TO_CONNECT }).text({ path: '/api' });
  } catch (error) {
    if (statusOf(error) !== 0) throw error;
    const remedy = 'If the cluster was made by an earlier job or attempt, it is gone: re-run all jobs.';
    throw new Error(`${messageOf(error)}. ${remedy}`, { cause: error });
  }
}
