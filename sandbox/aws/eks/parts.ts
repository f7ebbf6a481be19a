// What a cluster holds besides node groups. Only Fargate profiles block its deletion.
import { randomBytes } from 'node:crypto';
import type { TagMap } from '../region.js';
import type { RuleContext, Rules } from '../rule.js';
import { DELAYS } from '../settings.js';
import { ApiError, jsonReply, notModelled } from '../wire.js';
import {
  found,
  inUse,
  invalid,
  type Addon,
  type ClusterState,
  type Eks,
  type EksHooks,
  type Resource,
} from './model.js';

/** The add-ons that call AWS, each with its service account and the policy that EKS recommends. */
const ADDON_IDENTITIES: Partial<Record<string, [string, string]>> = {
  'vpc-cni': ['aws-node', 'AmazonEKS_CNI_Policy'],
  'aws-ebs-csi-driver': ['ebs-csi-controller-sa', 'service-role/AmazonEBSCSIDriverPolicy'],
};

interface Input {
  fargateProfileName: string;
  podExecutionRoleArn: string;
  subnets?: string[];
  addonName: string;
  principalArn: string;
  policyArn: string;
  tags?: TagMap;
}

function activate(eks: Eks, resource: Resource, delayMs: number): void {
  eks.region.inBackground(async () => {
    await eks.creation(delayMs);
    if (resource.status === 'CREATING') resource.status = 'ACTIVE';
  });
}

function removeLater({ region }: Eks, parts: Map<string, Resource>, name: string, delayMs: number): void {
  const resource = parts.get(name);
  if (!resource || resource.status === 'DELETING') return;
  resource.status = 'DELETING';
  region.inBackground(() => region.pause(delayMs).then(() => parts.delete(name)));
}

export function fargateRules(eks: Eks): Rules {
  const named = ({ fargateProfiles }: ClusterState, { param }: RuleContext): Resource =>
    found(fargateProfiles, 'Fargate profile', param('fargateProfileName'));
  const refuseIfBusy = ({ cluster, fargateProfiles }: ClusterState): void => {
    for (const [name, { status = '' }] of fargateProfiles)
      if (status !== 'ACTIVE')
        throw inUse(`Cluster ${cluster.name} currently has Fargate profile ${name} in status ${status}`);
  };
  return {
    CreateFargateProfile: eks.inCluster(async (state, _, given) => {
      const input = given as Input;
      refuseIfBusy(state);
      await eks.checkRoleAndSubnets(input.podExecutionRoleArn, input.subnets ?? []);
      const { arn, ...common } = eks.registerPart(
        state,
        'fargateprofile',
        state.fargateProfiles,
        input.fargateProfileName,
        input.tags,
      );
      const fargateProfile = {
        ...input,
        ...common,
        fargateProfileArn: arn,
        clusterName: state.cluster.name,
        status: 'CREATING',
      };
      state.fargateProfiles.set(input.fargateProfileName, fargateProfile);
      activate(eks, fargateProfile, DELAYS.fargateProfile);
      return { fargateProfile };
    }),
    ListFargateProfiles: eks.inCluster(({ fargateProfiles }, context) =>
      eks.page(context, 'fargateProfileNames', fargateProfiles.keys()),
    ),
    DescribeFargateProfile: eks.inCluster((state, context) => ({ fargateProfile: named(state, context) })),
    DeleteFargateProfile: eks.inCluster((state, context) => {
      const fargateProfile = named(state, context);
      if (fargateProfile.status !== 'DELETING') refuseIfBusy(state);
      removeLater(eks, state.fargateProfiles, context.param('fargateProfileName'), DELAYS.fargateProfile);
      return { fargateProfile };
    }),
  };
}

/** Here every add-on has one version for each of Kubernetes. */
const addonVersionFor = (kubernetes: string): string => `v${kubernetes}.0-eksbuild.1`;

export function addonRules(eks: Eks, hooks: EksHooks): Rules {
  return {
    CreateAddon: eks.inCluster((state, _, given) => {
      const input = given as Input;
      const { arn, ...common } = eks.registerPart(state, 'addon', state.addons, input.addonName, input.tags);
      const addon = {
        addonVersion: addonVersionFor(state.cluster.version),
        ...input,
        ...common,
        addonArn: arn,
        clusterName: state.cluster.name,
        status: 'CREATING',
        health: { issues: [] },
      };
      state.addons.set(input.addonName, addon);
      hooks.events.emit('addon', state.cluster, addon);
      activate(eks, addon, DELAYS.addon);
      return { addon };
    }),
    DescribeAddonVersions({ param }) {
      const [addonName, clusterVersion] = [param('addonName'), param('kubernetesVersion')];
      if (!addonName || !clusterVersion)
        throw notModelled('DescribeAddonVersions of all add-ons or versions');
      const compatibilities = [{ clusterVersion, defaultVersion: true }];
      const requiresIamPermissions = addonName in ADDON_IDENTITIES;
      const addonVersions = [
        { addonVersion: addonVersionFor(clusterVersion), compatibilities, requiresIamPermissions },
      ];
      return jsonReply({ addons: [{ addonName, addonVersions }] });
    },
    DescribeAddonConfiguration({ param }) {
      const [addonName, addonVersion] = [param('addonName'), param('addonVersion')];
      const [serviceAccount, policy = ''] = ADDON_IDENTITIES[addonName] ?? [];
      const recommendedManagedPolicies = [`arn:aws:iam::aws:policy/${policy}`];
      const podIdentityConfiguration = serviceAccount ? [{ serviceAccount, recommendedManagedPolicies }] : [];
      return jsonReply({ addonName, addonVersion, podIdentityConfiguration });
    },
    // A role or a configuration that is not given again is lost. Pod identities stay.
    UpdateAddon: eks.inCluster((state, { param }, input) => {
      const addon = found(state.addons, 'addon', param('addonName')) as Resource & Addon;
      const {
        addonVersion = addon.addonVersion,
        serviceAccountRoleArn,
        configurationValues,
      } = input as Addon;
      if (addonVersion !== addonVersionFor(state.cluster.version))
        throw invalid('Addon version specified is not supported');
      return eks.update(state, addon, 'AddonUpdate', () => {
        Object.assign(addon, { addonVersion, serviceAccountRoleArn, configurationValues });
        hooks.events.emit('addon', state.cluster, addon);
      });
    }),
    ListAddons: eks.inCluster(({ addons }, context) => eks.page(context, 'addons', addons.keys())),
    DescribeAddon: eks.inCluster(({ addons }, { param }) => ({
      addon: found(addons, 'addon', param('addonName')),
    })),
    DeleteAddon: eks.inCluster(({ addons }, { param }) => {
      const addon = found(addons, 'addon', param('addonName'));
      removeLater(eks, addons, param('addonName'), DELAYS.addon);
      return { addon };
    }),
  };
}

export function accessRules(eks: Eks): Rules {
  const entryOf = (
    { accessEntries }: ClusterState,
    { param }: RuleContext,
  ): Resource & { policies: Map<string, object> } =>
    found(accessEntries, 'access entry', param('principalArn'));
  return {
    CreateAccessEntry: eks.inCluster((state, _, given) => {
      const [{ cluster, accessEntries }, input] = [state, given as Input];
      if (cluster.accessConfig.authenticationMode === 'CONFIG_MAP')
        throw new ApiError(
          'InvalidRequestException',
          "The cluster's authentication mode must be API or API_AND_CONFIG_MAP",
        );
      const { arn, ...common } = eks.registerPart(
        state,
        'access-entry',
        accessEntries,
        input.principalArn,
        input.tags,
      );
      const accessEntry = {
        type: 'STANDARD',
        ...input,
        ...common,
        accessEntryArn: arn,
        clusterName: cluster.name,
        modifiedAt: common.createdAt,
      };
      accessEntries.set(input.principalArn, { ...accessEntry, policies: new Map() });
      return { accessEntry };
    }),
    ListAccessEntries: eks.inCluster(({ accessEntries }, context) =>
      eks.page(context, 'accessEntries', accessEntries.keys()),
    ),
    DescribeAccessEntry: eks.inCluster((state, context) => ({
      accessEntry: { ...entryOf(state, context), policies: undefined },
    })),
    DeleteAccessEntry: eks.inCluster((state, context) => {
      entryOf(state, context);
      state.accessEntries.delete(context.param('principalArn'));
      return {};
    }),
    AssociateAccessPolicy: eks.inCluster((state, context, input) => {
      const associatedAccessPolicy = { ...(input as Input), associatedAt: Date.now() / 1000 };
      entryOf(state, context).policies.set(associatedAccessPolicy.policyArn, associatedAccessPolicy);
      return { associatedAccessPolicy };
    }),
    ListAssociatedAccessPolicies: eks.inCluster((state, context) => {
      const { policies } = entryOf(state, context);
      return eks.page(context, 'associatedAccessPolicies', policies.keys(), (arn) => policies.get(arn));
    }),

    CreatePodIdentityAssociation: eks.inCluster((state, _, given) => {
      const [input, associationId] = [given as Input, `a-${randomBytes(9).toString('hex').slice(1)}`];
      const { arn, ...common } = eks.registerPart(
        state,
        'podidentityassociation',
        state.associations,
        associationId,
        input.tags,
      );
      const association = {
        ...input,
        ...common,
        associationId,
        associationArn: arn,
        clusterName: state.cluster.name,
      };
      state.associations.set(associationId, association);
      return { association };
    }),
    ListPodIdentityAssociations: eks.inCluster(({ associations }, context) =>
      eks.page(context, 'associations', associations.keys(), (id) => ({
        ...associations.get(id),
        roleArn: undefined,
        tags: undefined,
      })),
    ),
    DescribePodIdentityAssociation: eks.inCluster(({ associations }, { param }) => ({
      association: found(associations, 'association', param('associationId')),
    })),
    DeletePodIdentityAssociation: eks.inCluster(({ associations }, { param }) => {
      const association = found(associations, 'association', param('associationId'));
      associations.delete(param('associationId'));
      return { association };
    }),
  };
}
