import type { Aws } from '../aws/client.js';
import { AwsError } from '../aws/errors.js';
import { MINUTE, SECOND } from '../base/duration.js';
import { messageOf } from '../base/errors.js';
import { kubeconfigPathOf, writePrivateFile } from '../base/folders.js';
import { pending, waitFor, withDeadline } from '../base/wait.js';
import { admitCaller } from '../cluster/eks-access.js';
import { describeEksCluster, eksAddressOf, eksKubeconfig } from '../cluster/eks-kubeconfig.js';
import { readStoredKubeconfig } from '../cluster/stored-kubeconfig.js';
import { TAG } from '../identity/tags.js';
import { Kube } from '../kube/client.js';
import { loadKubeconfig } from '../kube/kubeconfig.js';
import { statusOf } from '../kube/transport.js';
import type { Step } from '../report/events.js';

/** EKS takes some seconds to honour a new access entry. */
const TIME_FOR_ACCESS = MINUTE;

/** Writes a kubeconfig for a cluster from what AWS has of it, and returns its path. */
export async function connectCluster(aws: Aws, name: string, step: Step): Promise<string> {
  const inEks = await describeEksCluster(aws, name).catch((error: unknown) => {
    if (error instanceof AwsError && error.trouble === 'denied') return error;
    throw error;
  });
  const cluster = inEks instanceof AwsError ? undefined : inEks;
  const address = eksAddressOf(cluster, aws.region);
  if (cluster && !address) throw new Error(`${name} has no endpoint: EKS calls it ${cluster.status ?? ''}.`);
  const text = address ? eksKubeconfig(address) : await readStoredKubeconfig(aws, name, step.hide);
  if (text === undefined && inEks instanceof AwsError) throw inEks;
  if (text === undefined)
    throw new Error(
      `${aws.region} has no EKS cluster ${name}, and no stored kubeconfig of it. One is stored when keep-for or ` +
        'keep-on-failure keeps a cluster whose API answers. To see what is kept: cluster-e2e list --region all',
    );

  const path = kubeconfigPathOf(name);
  await writePrivateFile(path, text);
  const kube = Kube.connect(loadKubeconfig(path, step.hide), { signal: step.signal, patienceMs: 0 });
  const refusal = await refusalOf(kube);
  if (cluster && isRefused(refusal)) {
    if (!(TAG.run in (cluster.tags ?? {})))
      throw new Error(`${name} does not admit you. No run made it, so ask its owner for an access entry.`);
    step.info(`${name} now admits ${await admitCaller(aws, cluster)} as an administrator`);
    const check = async (): Promise<unknown> =>
      isRefused(await refusalOf(kube)) ? pending('it still refuses the token') : undefined;
    await withDeadline(step.signal, TIME_FOR_ACCESS, (signal) =>
      waitFor(name, check, { ...step, signal }, { intervalMs: 2 * SECOND }),
    );
  } else if (refusal !== undefined) {
    // It was kept because something is wrong, and its API may be back in a moment.
    step.warn(`${name} does not answer: ${messageOf(refusal)}`);
  }
  return path;
}

const refusalOf = (kube: Kube): Promise<unknown> =>
  kube.text({ path: '/api/v1/nodes?limit=1' }).then(
    () => undefined,
    (error: unknown) => error,
  );

const isRefused = (error: unknown): boolean => [401, 403].includes(statusOf(error) ?? 0);
