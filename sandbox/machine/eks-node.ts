import { parseAllDocuments } from 'yaml';
import { merged } from '../../src/base/records.js';
import type { Cluster } from '../aws/eks/model.js';
import type { Region } from '../aws/region.js';
import type { Installation } from './installers.js';

interface NodeConfig {
  kind?: string;
  spec?: { cluster?: { name?: string; apiServerEndpoint?: string }; kubelet?: { flags?: string[] } };
}

/** nodeadm merges every NodeConfig in the user data, be that YAML or in MIME parts. */
function nodeConfigsIn(userData: string): NodeConfig[] {
  return userData
    .replaceAll('\r\n', '\n')
    .split(/^--(?!-$).*$/m)
    .filter((part) => part.includes('node.eks.aws/'))
    .flatMap((part) => parseAllDocuments(part.replace(/^\s*(?:(?:Content-|MIME-)[\w-]+:.*\n)+/i, '')))
    .map((document) => (document.toJS() ?? {}) as NodeConfig)
    .filter(({ kind }) => kind === 'NodeConfig');
}

const listIn = (flags: string, name: string): string[] =>
  [...flags.matchAll(new RegExp(`--${name}=([^\\s"']+)`, 'g'))].flatMap(([, list = '']) => list.split(','));

/** What nodeadm, or the older bootstrap script, makes of an instance. Undefined: its user data is for neither. */
export async function eksInstallationOf(
  region: Region,
  userData: string,
  hostname: string,
): Promise<Installation | undefined> {
  const configs = nodeConfigsIn(userData);
  const [script, name] = /\/etc\/eks\/bootstrap\.sh ["']?([\w-]+).*/.exec(userData) ?? [];
  if (configs.length === 0 && name === undefined) return undefined;

  const describe = async (): Promise<string | undefined> =>
    ((await region.clientOf('ec2').eks('DescribeCluster', { name: name ?? '' })) as { cluster: Cluster })
      .cluster.endpoint;
  const server =
    name === undefined
      ? configs.reduce<NodeConfig>(merged, {}).spec?.cluster?.apiServerEndpoint
      : await describe();
  if (server === undefined) throw new Error('its NodeConfig names no API endpoint');

  const flags = [script, ...configs.flatMap(({ spec }) => spec?.kubelet?.flags ?? [])].join(' ');
  const labels = listIn(flags, 'node-labels').map((label): [string, string] => {
    const [key = '', value = ''] = label.split('=');
    return [key, value];
  });
  const taints = listIn(flags, 'register-with-taints').map((taint) => {
    const [, key = '', value, effect = ''] = /^([^=:]+)(?:=([^:]*))?:(\w+)$/.exec(taint) ?? [];
    return { key, value, effect };
  });
  return {
    endpoint: new URL(server).host,
    isController: false,
    node: {
      name: hostname,
      labels: Object.fromEntries(labels),
      taints,
      hasCloudProvider: true,
      hasCni: false,
      kubeletRoot: '/var/lib/kubelet',
    },
  };
}
