import type { Aws } from '../aws/client.js';
import { InputError } from '../base/errors.js';
import { present, summarise } from '../base/lists.js';
import { runProgram } from '../base/program.js';
import { PINNED } from '../base/versions.js';
import { pending } from '../base/wait.js';
import type { Kube } from '../kube/client.js';
import { AWS_CLUSTERS, CLUSTERS, K0S_CONTROL_PLANES, K0S_WORKER_TEMPLATES } from '../kube/cluster-api.js';
import { DEPLOYMENTS, isTrue, pathOf } from '../kube/objects.js';
import { watchUntil } from '../kube/watch.js';
import type { Step } from '../report/events.js';
import { obtainTool, type Releases } from './tools.js';

/** Each provider, with a kind that shows it to be installed. */
const PROVIDERS = [
  { flag: '--core', name: `cluster-api:${PINNED.clusterApi}`, serves: CLUSTERS },
  { flag: '--infrastructure', name: `aws:${PINNED.awsProvider}`, serves: AWS_CLUSTERS },
  { flag: '--bootstrap', name: `k0sproject-k0smotron:${PINNED.k0smotron}`, serves: K0S_WORKER_TEMPLATES },
  { flag: '--control-plane', name: `k0sproject-k0smotron:${PINNED.k0smotron}`, serves: K0S_CONTROL_PLANES },
];

/** A cluster that is to hold Cluster objects. */
export interface Management {
  kube: Kube;
  kubeconfig: string;
  /** Whether this run made it, so that it goes when the run does. */
  isOurs: boolean;
  /** Whether a keep tag makes it outlive the run all the same. */
  isKept?: boolean;
}

/** Installs the providers that are missing, and waits until all of them run. */
export async function ensureControllers(
  management: Management,
  aws: Aws,
  releases: Releases,
  step: Step,
): Promise<void> {
  const { kube, kubeconfig, isOurs } = management;
  const missing = present(await Promise.all(PROVIDERS.map(async (p) => !(await kube.serves(p.serves)) && p)));
  if (missing.length > 0) {
    const providers = missing.flatMap(({ flag, name }) => [flag, name]);
    if (!isOurs) {
      throw new InputError(
        `The cluster at ${kube.server} lacks controllers, and outlives this run, so it is not given this run's ` +
          `credentials. Install them with its own: clusterctl init ${providers.join(' ')}`,
      );
    }
    if (management.isKept && (await aws.credentials()).sessionToken === undefined) {
      throw new InputError(
        'keep-for would leave a static AWS key on the host. Use temporary credentials, such as those of OIDC.',
      );
    }
    const env = {
      AWS_B64ENCODED_CREDENTIALS: await encodedCredentials(aws, step),
      CLUSTERCTL_DISABLE_VERSIONCHECK: 'true',
      // Providers come from github.com, whose limit for anonymous calls a shared runner soon meets.
      GITHUB_TOKEN: releases.token,
    };
    const args = ['init', '--kubeconfig', kubeconfig, ...providers, '--wait-providers'];
    await runProgram(await obtainTool('clusterctl', releases, step), args, {
      env,
      signal: step.signal,
      onLine: step.info,
    });
  }

  await watchUntil(
    kube,
    'the controllers',
    { deployments: { api: DEPLOYMENTS, labels: 'cluster.x-k8s.io/provider' } },
    ({ deployments }) => {
      if (deployments.length === 0) return pending('no Deployment has the label cluster.x-k8s.io/provider');
      const unready = deployments.filter((deployment) => !isTrue(deployment, 'Available')).map(pathOf);
      return unready.length === 0 ? undefined : pending(`${summarise(unready)} not available`);
    },
    step,
  );
}

/** The profile that the AWS provider reads its credentials from. They are frozen in it, and never refresh. */
async function encodedCredentials(aws: Aws, { hide }: Step): Promise<string> {
  const { accessKeyId, secretAccessKey, sessionToken } = await aws.credentials();
  const profile = present([
    '[default]',
    `aws_access_key_id = ${accessKeyId}`,
    `aws_secret_access_key = ${secretAccessKey}`,
    `region = ${aws.region}`,
    sessionToken && `aws_session_token = ${sessionToken}`,
  ]);
  const encoded = Buffer.from(`${profile.join('\n')}\n`).toString('base64');
  for (const secret of present([accessKeyId, secretAccessKey, sessionToken, encoded])) hide(secret);
  return encoded;
}
