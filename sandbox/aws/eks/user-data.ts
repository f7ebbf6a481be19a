import { stringify } from 'yaml';
import type { Cluster, Nodegroup } from './model.js';

const EFFECTS = {
  NO_SCHEDULE: 'NoSchedule',
  NO_EXECUTE: 'NoExecute',
  PREFER_NO_SCHEDULE: 'PreferNoSchedule',
};

/** What EKS gives the nodes of a managed group that has no image of its own, in base64. */
export function managedUserData(cluster: Cluster, { nodegroupName, labels, taints = [] }: Nodegroup): string {
  const pairs = Object.entries({ ...labels, 'eks.amazonaws.com/nodegroup': nodegroupName });
  const registered = taints.map(({ key, value = '', effect }) => `${key}=${value}:${EFFECTS[effect]}`);
  const config = {
    apiVersion: 'node.eks.aws/v1alpha1',
    kind: 'NodeConfig',
    spec: {
      cluster: {
        name: cluster.name,
        apiServerEndpoint: cluster.endpoint,
        certificateAuthority: cluster.certificateAuthority?.data,
      },
      kubelet: {
        flags: [
          `--node-labels=${pairs.map((pair) => pair.join('=')).join()}`,
          ...(registered.length > 0 ? [`--register-with-taints=${registered.join()}`] : []),
        ],
      },
    },
  };
  const lines = [
    'MIME-Version: 1.0',
    'Content-Type: multipart/mixed; boundary="//"',
    '',
    '--//',
    'Content-Type: application/node.eks.aws',
    '',
    stringify(config, { lineWidth: 0 }),
    '--//--',
  ];
  return Buffer.from(lines.join('\n')).toString('base64');
}
