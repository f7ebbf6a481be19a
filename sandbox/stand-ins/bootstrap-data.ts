import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { stringify } from 'yaml';
import { merged } from '../../src/base/records.js';
import { hostAndPort, type Cluster, type K0sConfig, type KubeadmNode } from './kinds.js';

const MARK_SUCCESS = 'echo success > /run/cluster-api/bootstrap-success.complete';

const yaml = (value: object): string => stringify(value, { lineWidth: 0 });

function cloudConfig(files: Record<string, string>, runcmd: string[]): string {
  const write_files = Object.entries(files).map(([path, content]) => ({
    path,
    permissions: '0640',
    content,
  }));
  return `## template: jinja\n#cloud-config\n${yaml({ write_files, runcmd })}`;
}

/** In the form of a bootstrap token. Nothing checks it. */
const newToken = (): string => `${randomBytes(3).toString('hex')}.${randomBytes(8).toString('hex')}`;

function kubeadmDocument(kind: string, fields: KubeadmNode & Record<string, unknown>): string {
  // From v1beta4 on, kubeadm takes arguments as a list.
  const isOld = !Array.isArray(fields.nodeRegistration?.kubeletExtraArgs ?? []);
  return `---\n${yaml({ apiVersion: `kubeadm.k8s.io/${isOld ? 'v1beta3' : 'v1beta4'}`, kind, ...fields })}`;
}

export function kubeadmInit({ metadata, spec }: Cluster, configuration: KubeadmNode | undefined): string {
  const path = '/run/kubeadm/kubeadm.yaml';
  const cluster = {
    clusterName: metadata.name,
    controlPlaneEndpoint: hostAndPort(spec.controlPlaneEndpoint),
  };
  const content =
    kubeadmDocument('ClusterConfiguration', cluster) +
    kubeadmDocument('InitConfiguration', { ...configuration });
  return cloudConfig({ [path]: content }, [`kubeadm init --config ${path} && ${MARK_SUCCESS}`]);
}

export function kubeadmJoin(
  { spec }: Cluster,
  configuration: KubeadmNode | undefined,
  role: 'controller' | 'worker',
): string {
  const path = '/run/kubeadm/kubeadm-join-config.yaml';
  const content = kubeadmDocument('JoinConfiguration', {
    ...configuration,
    discovery: {
      bootstrapToken: { apiServerEndpoint: hostAndPort(spec.controlPlaneEndpoint), token: newToken() },
    },
    controlPlane: role === 'controller' ? {} : undefined,
  });
  return cloudConfig({ [path]: content }, [`kubeadm join --config ${path} && ${MARK_SUCCESS}`]);
}

const [K0S_CONFIG, K0S_TOKEN] = ['/etc/k0s.yaml', '/etc/k0s.token'];

interface K0sMachine {
  name: string;
  version: string | undefined;
}

function k0sToken({ spec }: Cluster): string {
  const server = `https://${hostAndPort(spec.controlPlaneEndpoint)}`;
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'k0s', cluster: { server } }],
    users: [{ name: 'bootstrap', user: { token: newToken() } }],
  };
  return gzipSync(yaml(kubeconfig)).toString('base64');
}

function k0sInstall(
  role: string,
  { name: machine, version }: K0sMachine,
  args: string[],
  files: Record<string, string>,
): string {
  const flags = [
    ...(K0S_CONFIG in files ? ['--config', K0S_CONFIG] : []),
    ...(K0S_TOKEN in files ? ['--token-file', K0S_TOKEN] : []),
    `--kubelet-extra-args="--hostname-override=${machine}"`,
  ];
  return cloudConfig(files, [
    `curl -sSfL https://get.k0s.sh | K0S_VERSION=${version ?? ''} sh`,
    ['k0s install', role, ...flags, ...args].join(' '),
    'k0s start',
    MARK_SUCCESS,
  ]);
}

export const k0sWorker = (cluster: Cluster, machine: K0sMachine, args: string[] = []): string =>
  k0sInstall('worker', machine, args, { [K0S_TOKEN]: k0sToken(cluster) });

export function k0sController(
  cluster: Cluster,
  machine: K0sMachine,
  { args = [], k0s = {} }: { args?: string[]; k0s?: K0sConfig },
  isFirst: boolean,
): string {
  const { host: externalAddress, port } = cluster.spec.controlPlaneEndpoint ?? {};
  const config = merged(k0s, {
    apiVersion: 'k0s.k0sproject.io/v1beta1',
    kind: 'ClusterConfig',
    // The sandbox knows a control plane by this name.
    metadata: { name: cluster.metadata.name },
    spec: { api: { externalAddress, port } },
  });
  const files = { [K0S_CONFIG]: yaml(config), ...(!isFirst && { [K0S_TOKEN]: k0sToken(cluster) }) };
  return k0sInstall('controller', machine, args, files);
}
