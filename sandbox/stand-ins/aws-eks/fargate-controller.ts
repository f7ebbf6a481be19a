import * as eks from '@aws-sdk/client-eks';
import {
  control,
  each,
  oldCondition,
  setFinalizer,
  update,
  updateStatus,
} from '../../kubernetes/control-loop.js';
import type { BeginStage } from '../aws-network.js';
import { CLUSTER_NAME, CLUSTERS, named, privateSubnetsOf } from '../kinds.js';
import {
  FARGATE_PROFILES,
  MANAGED_PLANES,
  planeOf,
  type FargateProfile,
  type ManagedPlane,
} from './kinds.js';
import { generatedName, orAbsent, ownedTags, reporting, resyncEvery, type Provider } from './provider.js';
import { deleteRole, ensureRole, type RoleRequest } from './roles.js';

const FINALIZER = 'awsfargateprofile.infrastructure.cluster.x-k8s.io';
const RESYNC_MS = 5000;

/** The AWSFargateProfile controller. A profile has no owner, and inherits no tags. */
export function startFargateController(provider: Provider): void {
  const { kube } = provider;
  const isDue = resyncEvery(RESYNC_MS);

  async function reconcile(
    profile: FargateProfile,
    plane: ManagedPlane,
    beginStage: BeginStage,
  ): Promise<void> {
    const { metadata, spec } = profile;
    const aws = await provider.connect(plane);
    const fargateProfileName = spec.profileName || generatedName(metadata.namespace, metadata.name, 100);
    const names = { clusterName: plane.spec.eksClusterName, fargateProfileName };
    const ownName = generatedName(`${spec.clusterName}-${fargateProfileName}`, 'fargate', 64);
    const role: RoleRequest = { ...spec, kind: 'fargate', cluster: spec.clusterName, ownName };

    beginStage('EKSFargateProfileReady', 'failed to describe fargate profile');
    const found = (await orAbsent(aws.eks.send(new eks.DescribeFargateProfileCommand(names))))
      ?.fargateProfile;
    if (metadata.deletionTimestamp) {
      beginStage('EKSFargateProfileReady', 'failed to delete fargate profile');
      if (found && found.status !== 'DELETING' && found.status !== 'CREATING')
        await aws.eks.send(new eks.DeleteFargateProfileCommand(names));
      if (found) return;
      await deleteRole(provider, aws, role);
      return setFinalizer(kube, FARGATE_PROFILES, profile, FINALIZER, false);
    }

    beginStage('IAMFargateRolesReady', 'failed to get the role');
    const podExecutionRoleArn = await ensureRole(provider, aws, role);
    beginStage('EKSFargateProfileReady', 'failed to create fargate profile');
    if (!found)
      await aws.eks.send(
        new eks.CreateFargateProfileCommand({
          ...names,
          podExecutionRoleArn,
          subnets: spec.subnetIDs ?? privateSubnetsOf(plane),
          selectors: spec.selectors,
          tags: ownedTags(spec.clusterName, spec.additionalTags),
        }),
      );
    const ready = found?.status === 'ACTIVE';
    await updateStatus(kube, FARGATE_PROFILES, profile, {
      ready,
      conditions: ['Ready', 'EKSFargateProfileReady'].map((type) =>
        oldCondition(profile, type, ready, ready ? '' : 'Creating'),
      ),
    });
  }

  const queries = {
    profiles: { api: FARGATE_PROFILES },
    planes: { api: MANAGED_PLANES },
    clusters: { api: CLUSTERS },
  };
  control(provider, 'awsfargateprofile', queries, (lists) =>
    each(lists.profiles, async (profile) => {
      const { metadata, spec } = profile;
      // A webhook does this in the real provider.
      if (!metadata.labels?.[CLUSTER_NAME])
        return update(kube, FARGATE_PROFILES, profile, {
          metadata: { labels: { [CLUSTER_NAME]: spec.clusterName } },
        });
      const plane = planeOf(lists.planes, named(lists.clusters, profile, spec.clusterName));
      if (!plane?.status?.ready) return;
      if (!metadata.deletionTimestamp && !metadata.finalizers)
        return setFinalizer(kube, FARGATE_PROFILES, profile, FINALIZER, true);
      if (metadata.deletionTimestamp || isDue(profile))
        await reporting(provider, FARGATE_PROFILES, profile, (beginStage) =>
          reconcile(profile, plane, beginStage),
        );
    }),
  );
}
