import { DeleteClusterCommand } from '@aws-sdk/client-eks';
import { DeleteOpenIDConnectProviderCommand } from '@aws-sdk/client-iam';
import { isTrue } from '../../../src/kube/objects.js';
import {
  cached,
  control,
  each,
  oldCondition,
  setFinalizer,
  update,
  updateStatus,
} from '../../kubernetes/control-loop.js';
import { deleteNetwork } from '../aws-network-deletion.js';
import { NetworkBuilder, type BeginStage, type Network } from '../aws-network.js';
import {
  AWS_MACHINE_POOLS,
  AWS_MACHINES,
  CLUSTER_NAME,
  CLUSTERS,
  isInfrastructureProvisioned,
  ownerAmong,
  type Cluster,
} from '../kinds.js';
import { writeSecret } from '../machines.js';
import { createOidcProvider, ensureAddons, ensureCluster, ensureTags, findCluster } from './cluster.js';
import { MANAGED_CLUSTERS, MANAGED_PLANES, MANAGED_POOLS, planeOf, type ManagedPlane } from './kinds.js';
import { adminKubeconfig, userKubeconfig } from './kubeconfig.js';
import { mapNodeRoles } from './node-roles.js';
import { generatedName, orAbsent, refuseFields, reporting, resyncEvery, type Provider } from './provider.js';
import { deleteRole, ensureRole, type RoleRequest } from './roles.js';

const FINALIZER = 'awsmanagedcontrolplane.controlplane.cluster.x-k8s.io';
const RESYNC_MS = 5000;
const CONDITIONS = [
  'Ready',
  'VpcReady',
  'SubnetsReady',
  'ClusterSecurityGroupsReady',
  'IAMControlPlaneRolesReady',
  'EKSControlPlaneReady',
  'EKSAddonsConfigured',
  'IAMAuthenticatorConfigured',
];
const NOT_IMPLEMENTED = [
  'accessEntries',
  'bastion.enabled',
  'encryptionConfig',
  'iamAuthenticatorConfig',
  'kubeProxy.disable',
  'network.vpc.ipv6',
  'oidcIdentityProviderConfig',
  'secondaryCidrBlock',
  'vpcCni.disable',
];

const roleOf = ({ spec }: ManagedPlane, { metadata: { name } }: Cluster): RoleRequest => ({
  ...spec,
  kind: 'cluster',
  cluster: name,
  ownName: `${name}-iam-service-role`,
});

/** The AWSManagedControlPlane controller, which makes the network too. */
export function startManagedPlaneController(provider: Provider): void {
  const { kube } = provider;
  const isDue = resyncEvery(RESYNC_MS);
  /** The real controller does not come back to the network while it waits for EKS. */
  const built = new Map<string | undefined, Omit<Network, 'apiHost'>>();

  async function reconcile(plane: ManagedPlane, cluster: Cluster, beginStage: BeginStage): Promise<void> {
    const { metadata, spec, status } = plane;
    const [aws, name] = [await provider.connect(plane), cluster.metadata.name];
    beginStage('EKSControlPlaneReady', '');
    refuseFields(spec, NOT_IMPLEMENTED);
    const network =
      built.get(metadata.uid) ??
      (await new NetworkBuilder(aws, name, spec, beginStage, spec.eksClusterName).buildForEks());
    built.set(metadata.uid, network);
    if (spec.network?.vpc?.id !== network.vpcId) {
      await kube.patch(MANAGED_PLANES, metadata, {
        spec: { network: { vpc: { id: network.vpcId }, subnets: network.subnets } },
      });
      return;
    }

    beginStage('IAMControlPlaneRolesReady', 'failed to get the role');
    const roleArn = await ensureRole(provider, aws, roleOf(plane, cluster));
    beginStage('EKSControlPlaneReady', 'failed to create cluster: failed to create EKS cluster');
    const made = await ensureCluster(aws, spec, network, roleArn);
    if (made.status !== 'ACTIVE' && made.status !== 'UPDATING') {
      return updateStatus(kube, MANAGED_PLANES, plane, {
        ready: false,
        failureMessage: made.status === 'FAILED' ? 'EKS cluster in unexpected FAILED state' : undefined,
        conditions: [oldCondition(plane, 'EKSControlPlaneCreating', made.status === 'CREATING')],
      });
    }
    built.delete(metadata.uid);

    const groupId = made.resourcesVpcConfig?.clusterSecurityGroupId;
    const securityGroups = Object.fromEntries(
      Object.entries({ ...network.groups, node: groupId, cluster: groupId }).map(([role, id]) => [
        role,
        { id, name: role },
      ]),
    );
    const asked = spec.version?.replace(/^v/, '');
    const version =
      asked?.startsWith(`${made.version ?? ''}.`) && !asked.endsWith('.0') ? asked : made.version;
    const kubeconfig = await adminKubeconfig(aws, made);
    if (spec.controlPlaneEndpoint?.host !== made.endpoint)
      await kube.patch(MANAGED_PLANES, metadata, {
        spec: { controlPlaneEndpoint: { host: made.endpoint, port: 443 } },
      });
    await writeSecret(kube, `${name}-kubeconfig`, kubeconfig, plane);
    await writeSecret(kube, `${name}-user-kubeconfig`, userKubeconfig(made), plane);
    // The AWS provider sets `status.ready` as soon as EKS's API is up, before the add-ons are installed.
    await updateStatus(kube, MANAGED_PLANES, plane, {
      ready: true,
      initialized: true,
      externalManagedControlPlane: true,
      version,
      networkStatus: { securityGroups },
    });

    await ensureTags(aws, made, spec);
    if (spec.associateOIDCProvider && !status?.oidcProvider?.arn) {
      if (!provider.makesRoles)
        throw new Error("'AssociateOIDCProvider' provided without enabling the 'EKSEnableIAM' feature flag");
      const arn = await createOidcProvider(aws, (await findCluster(aws, made.name)) ?? made);
      await updateStatus(kube, MANAGED_PLANES, plane, { oidcProvider: { arn } });
    }
    beginStage('EKSAddonsConfigured', 'failed reconciling eks addons');
    await ensureAddons(aws, name, spec);
    beginStage('IAMAuthenticatorConfigured', 'failed to get ARN for role');
    await mapNodeRoles(provider, aws, cluster, kubeconfig);
    await updateStatus(kube, MANAGED_PLANES, plane, {
      conditions: CONDITIONS.map((type) => oldCondition(plane, type, true)),
    });
  }

  async function reconcileDelete(
    plane: ManagedPlane,
    cluster: Cluster,
    beginStage: BeginStage,
  ): Promise<void> {
    const { name, namespace } = cluster.metadata;
    // The AWS provider waits for machines and pools to go, but not for Fargate profiles.
    for (const api of [AWS_MACHINES, AWS_MACHINE_POOLS, MANAGED_POOLS]) {
      const parts = await cached(kube, { apiVersion: api.apiVersion, kind: api.kind });
      if (
        parts.some(
          ({ metadata }) => metadata.namespace === namespace && metadata.labels?.[CLUSTER_NAME] === name,
        )
      )
        return;
    }
    const aws = await provider.connect(plane);
    beginStage('EKSControlPlaneReady', 'failed to request delete of eks cluster');
    const found = await findCluster(aws, plane.spec.eksClusterName);
    if (found && found.status !== 'DELETING')
      await aws.eks.send(new DeleteClusterCommand({ name: found.name }));
    if (found) return;
    await deleteRole(provider, aws, roleOf(plane, cluster));
    const OpenIDConnectProviderArn = plane.status?.oidcProvider?.arn;
    if (OpenIDConnectProviderArn) {
      await orAbsent(aws.iam.send(new DeleteOpenIDConnectProviderCommand({ OpenIDConnectProviderArn })));
      // The AWS provider forgets it too. Once it has gone it has no tags, so IAM would deny deleting it again.
      await updateStatus(kube, MANAGED_PLANES, plane, { oidcProvider: { arn: '' } });
    }
    if (await deleteNetwork(aws, name, provider.signal, {}))
      await setFinalizer(kube, MANAGED_PLANES, plane, FINALIZER, false);
  }

  control(
    provider,
    'awsmanagedcontrolplane',
    { planes: { api: MANAGED_PLANES }, clusters: { api: CLUSTERS } },
    (lists) =>
      each(lists.planes, async (plane) => {
        const { name, namespace, deletionTimestamp, finalizers } = plane.metadata;
        // A webhook does this in the real provider.
        if (!plane.spec.eksClusterName)
          return update(kube, MANAGED_PLANES, plane, {
            spec: { eksClusterName: generatedName(namespace, name, 100) },
          });
        const cluster = ownerAmong(lists.clusters, plane);
        if (!cluster || cluster.spec.paused) return;
        if (deletionTimestamp)
          return reporting(provider, MANAGED_PLANES, plane, (beginStage) =>
            reconcileDelete(plane, cluster, beginStage),
          );
        if (
          cluster.spec.infrastructureRef?.kind !== MANAGED_PLANES.kind &&
          !isInfrastructureProvisioned(cluster)
        )
          return;
        if (!finalizers?.includes(FINALIZER))
          return setFinalizer(kube, MANAGED_PLANES, plane, FINALIZER, true);
        if (isDue(plane) || !isTrue(plane, 'Ready'))
          await reporting(provider, MANAGED_PLANES, plane, (beginStage) =>
            reconcile(plane, cluster, beginStage),
          );
      }),
  );
}

/** An AWSManagedCluster makes nothing. It is ready at once, and repeats its control plane's endpoint. */
export function startManagedClusterController(provider: Provider): void {
  const queries = {
    managed: { api: MANAGED_CLUSTERS },
    planes: { api: MANAGED_PLANES },
    clusters: { api: CLUSTERS },
  };
  control(provider, 'awsmanagedcluster', queries, (lists) =>
    each(lists.managed, async (managed) => {
      const cluster = ownerAmong(lists.clusters, managed);
      const plane = planeOf(lists.planes, cluster);
      if (!plane || cluster?.spec.paused) return;
      const { controlPlaneEndpoint } = plane.spec;
      if (controlPlaneEndpoint)
        await update(provider.kube, MANAGED_CLUSTERS, managed, { spec: { controlPlaneEndpoint } });
      await updateStatus(provider.kube, MANAGED_CLUSTERS, managed, { ready: true });
    }),
  );
}
