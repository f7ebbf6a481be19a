import { GetRoleCommand } from '@aws-sdk/client-iam';
import { parse, stringify } from 'yaml';
import { present, unique } from '../../../src/base/lists.js';
import { Kube } from '../../../src/kube/client.js';
import { parseKubeconfig } from '../../../src/kube/kubeconfig.js';
import { CONFIG_MAPS, fieldAt, manifest } from '../../../src/kube/objects.js';
import { cached } from '../../kubernetes/control-loop.js';
import { follow } from '../cluster-controller.js';
import { MACHINE_DEPLOYMENTS, MACHINE_POOLS, type Cluster } from '../kinds.js';
import type { EksApi, Provider } from './provider.js';

const AWS_AUTH = { name: 'aws-auth', namespace: 'kube-system' };

/** Lets self-managed nodes join. The provider takes an instance profile's name for that of its role. */
export async function mapNodeRoles(
  { kube, signal }: Provider,
  aws: EksApi,
  cluster: Cluster,
  kubeconfig: string,
): Promise<void> {
  const groups = [
    ...(await cached(kube, MACHINE_DEPLOYMENTS)),
    ...(await cached(kube, MACHINE_POOLS)),
  ].filter(
    ({ metadata, spec }) =>
      spec.clusterName === cluster.metadata.name && metadata.namespace === cluster.metadata.namespace,
  );
  const templates = await Promise.all(
    groups.map((group) => follow(kube, group, group.spec.template.spec.infrastructureRef)),
  );
  const profiles = templates.flatMap((template) =>
    ['template.spec', 'awsLaunchTemplate'].map(
      (holder) => fieldAt(template, `spec.${holder}.iamInstanceProfile`) as string | undefined,
    ),
  );

  const guest = Kube.connect(
    parseKubeconfig(kubeconfig, () => undefined),
    { signal, patienceMs: 0 },
  );
  const { data } = (await guest.get(CONFIG_MAPS, AWS_AUTH)) ?? {};
  const mapped = (parse(data?.mapRoles ?? '') ?? []) as { rolearn?: string }[];
  const fresh = [];
  for (const RoleName of unique(present(profiles))) {
    const rolearn = (await aws.iam.send(new GetRoleCommand({ RoleName }))).Role?.Arn;
    if (!mapped.some((mapping) => mapping.rolearn === rolearn))
      fresh.push({
        rolearn,
        username: 'system:node:{{EC2PrivateDNSName}}',
        groups: ['system:bootstrappers', 'system:nodes'],
      });
  }
  if (fresh.length > 0)
    await guest.apply(
      manifest(CONFIG_MAPS, AWS_AUTH, { data: { ...data, mapRoles: stringify([...mapped, ...fresh]) } }),
    );
}
