import { join } from 'node:path';
import type { Kube } from '../../src/kube/client.js';
import { api, DEPLOYMENTS, manifest, SERVICE_ACCOUNTS, SERVICES } from '../../src/kube/objects.js';
import { DNS_ADDRESS } from './node-files.js';
import { IMAGE } from './node.js';

const COREFILE = '.:53 {\n  kubernetes cluster.local in-addr.arpa\n}\n';

/** The real CoreDNS, whose static program is mounted from the machine into a BusyBox pod. */
export async function installClusterDns(kube: Kube, programs: string): Promise<void> {
  const place = { name: 'coredns', namespace: 'kube-system' };
  const labels = { 'k8s-app': 'kube-dns' };
  const pod = {
    serviceAccountName: place.name,
    dnsPolicy: 'Default',
    terminationGracePeriodSeconds: 1,
    containers: [
      {
        name: 'coredns',
        image: IMAGE,
        command: ['sh', '-c', 'printf %s "$COREFILE" > /Corefile; exec /coredns -conf /Corefile'],
        env: [{ name: 'COREFILE', value: COREFILE }],
        volumeMounts: [{ name: 'program', mountPath: '/coredns', readOnly: true }],
      },
    ],
    volumes: [{ name: 'program', hostPath: { path: join(programs, 'coredns') } }],
  };
  const ports = ['UDP', 'TCP'].map((protocol) => ({ name: protocol.toLowerCase(), protocol, port: 53 }));
  for (const object of [
    manifest(SERVICE_ACCOUNTS, place),
    manifest(
      api('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding'),
      { name: place.name },
      {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' },
        subjects: [{ kind: 'ServiceAccount', ...place }],
      },
    ),
    manifest(DEPLOYMENTS, place, {
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
    }),
    manifest(
      SERVICES,
      { ...place, name: 'kube-dns' },
      { spec: { clusterIP: DNS_ADDRESS, selector: labels, ports } },
    ),
  ]) {
    await kube.apply(object);
  }
}
