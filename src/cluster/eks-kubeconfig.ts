import type { Cluster as EksCluster } from '@aws-sdk/client-eks';
import { fileURLToPath } from 'node:url';
import type { Aws } from '../aws/client.js';
import { unlessGone } from '../aws/errors.js';
import { eks } from '../aws/services.js';
import { variable } from '../base/folders.js';
import { toYaml } from '../base/yaml.js';
import { EXEC_API_VERSION } from '../kube/objects.js';

export interface EksAddress {
  /** Its name in EKS. */
  name: string;
  region: string;
  server: string;
  /** In base64. */
  certificateAuthority: string;
}

/** Undefined: there is none of that name. */
export const describeEksCluster = async (aws: Aws, name: string): Promise<EksCluster | undefined> =>
  (await unlessGone(eks(aws, 'DescribeCluster', { name })))?.cluster;

/** Undefined while the cluster has no endpoint. */
export function eksAddressOf(cluster: EksCluster | undefined, region: string): EksAddress | undefined {
  const { name, endpoint: server, certificateAuthority: { data } = {} } = cluster ?? {};
  return name && server && data ? { name, region, server, certificateAuthority: data } : undefined;
}

/**
 * A kubeconfig that holds no secret, and works for as long as its reader has AWS credentials. It runs this
 * Node.js and this bundle by their full paths, since a later step's PATH may have neither.
 */
export function eksKubeconfig({ name, region, server, certificateAuthority }: EksAddress): string {
  // All the bundle's files are in one folder.
  const plugin = fileURLToPath(new URL('eks-token.mjs', import.meta.url));
  const profile = variable('AWS_PROFILE');
  const exec = {
    apiVersion: EXEC_API_VERSION,
    command: process.execPath,
    args: [plugin, name, region],
    interactiveMode: 'Never',
    // Only the cluster's creator may use it, and another terminal may have another profile.
    ...(profile !== undefined && { env: [{ name: 'AWS_PROFILE', value: profile }] }),
  };
  return toYaml({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority-data': certificateAuthority } }],
    users: [{ name, user: { exec } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
}

/** The same, from what EKS says of a cluster. Undefined: it does not exist, or has no endpoint yet. */
export async function readEksKubeconfig(aws: Aws, name: string): Promise<string | undefined> {
  const address = eksAddressOf(await describeEksCluster(aws, name), aws.region);
  return address && eksKubeconfig(address);
}
