import type { Cluster, Nodegroup, Update } from '../eks/model.js';
import { ApiError } from '../wire.js';
import { listOf, textOf, type MemberContext, type MemberTypes } from './member-type.js';
import type { Properties } from './template.js';

/** EKS's API has the names of the properties, with a small first letter. Labels are the user's own. */
function inEksNames(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inEksNames);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key.replace(/^./, (first) => first.toLowerCase()),
      key === 'Labels' ? item : inEksNames(item),
    ]),
  );
}

const inputOf = (properties: Properties): Properties =>
  inEksNames({ ...properties, Tags: undefined }) as Properties;

/** Waits while it is in a status, and fails unless it then is ACTIVE. One that has gone ends the wait with EKS's error. */
async function outlast<T extends Cluster | Nodegroup>(
  { region }: MemberContext,
  status: string,
  describe: () => Promise<T>,
): Promise<T> {
  await region.until(async () => (await describe()).status !== status);
  const resource = await describe();
  if (resource.status === 'ACTIVE') return resource;
  const issues =
    'health' in resource ? resource.health.issues.map(({ code, message }) => `${code}: ${message}`) : [];
  throw new ApiError('NotStabilized', `It is ${resource.status ?? ''}. ${issues.join(' ')}`.trim());
}

const clusterOf =
  ({ client }: MemberContext, name: string) =>
  async (): Promise<Cluster> =>
    ((await client.eks('DescribeCluster', { name })) as { cluster: Cluster }).cluster;

const pathOf = (id: string): Record<string, string> => ({
  name: id.split('/')[0] ?? '',
  nodegroupName: id.split('/')[1] ?? '',
});

const nodegroupOf =
  ({ client }: MemberContext, id: string) =>
  async (): Promise<Nodegroup> =>
    ((await client.eks('DescribeNodegroup', pathOf(id))) as { nodegroup: Nodegroup }).nodegroup;

const entryPath = ({ ClusterName, PrincipalArn }: Properties): Record<string, string> => ({
  name: textOf(ClusterName),
  principalArn: textOf(PrincipalArn),
});

export const EKS_TYPES: MemberTypes = {
  'AWS::EKS::Cluster': {
    inherits: 'all',
    async create(context) {
      const { client, properties, generatedName, tags, made } = context;
      const name = textOf(properties.Name, generatedName);
      const logging = properties.Logging as
        { ClusterLogging?: { EnabledTypes?: { Type: string }[] } } | undefined;
      const types = logging?.ClusterLogging?.EnabledTypes?.map(({ Type }) => Type) ?? [];
      await client.eks(
        'CreateCluster',
        {},
        {
          ...inputOf(properties),
          name,
          tags,
          logging: { clusterLogging: types.length > 0 ? [{ types, enabled: true }] : [] },
        },
      );
      made(name);
      const cluster = await outlast(context, 'CREATING', clusterOf(context, name));
      made(name, {
        Arn: cluster.arn,
        Endpoint: cluster.endpoint,
        CertificateAuthorityData: cluster.certificateAuthority?.data,
        ClusterSecurityGroupId: cluster.resourcesVpcConfig.clusterSecurityGroupId,
        OpenIdConnectIssuerUrl: cluster.identity?.oidc.issuer,
      });
    },
    async remove(context) {
      await context.client.eks('DeleteCluster', { name: context.id });
      await outlast(context, 'DELETING', clusterOf(context, context.id));
    },
  },

  'AWS::EKS::Nodegroup': {
    inherits: 'all',
    async create(context) {
      const { client, properties, generatedName, tags, made } = context;
      const [name, nodegroupName] = [
        textOf(properties.ClusterName),
        textOf(properties.NodegroupName, generatedName),
      ];
      const id = `${name}/${nodegroupName}`;
      await client.eks('CreateNodegroup', { name }, { ...inputOf(properties), nodegroupName, tags });
      made(id);
      const { nodegroupArn } = await outlast(context, 'CREATING', nodegroupOf(context, id));
      made(id, { Arn: nodegroupArn, ClusterName: name, NodegroupName: nodegroupName });
    },
    update: {
      properties: ['Version', 'ForceUpdateEnabled'],
      async apply({ region, client, id, properties }, changed) {
        if (!changed.includes('Version')) return;
        const ask = async (action: string, updateId = '', input = {}): Promise<Update> =>
          ((await client.eks(action, { ...pathOf(id), updateId }, input)) as { update: Update }).update;
        const input = { version: properties.Version, force: properties.ForceUpdateEnabled };
        const started = await ask('UpdateNodegroupVersion', '', input);
        await region.until(async () => (await ask('DescribeUpdate', started.id)).status !== 'InProgress');
        const [error] = (await ask('DescribeUpdate', started.id)).errors;
        if (error) throw new ApiError('NotStabilized', `${error.errorCode}: ${error.errorMessage}`);
      },
    },
    async remove(context) {
      await context.client.eks('DeleteNodegroup', pathOf(context.id));
      await outlast(context, 'DELETING', nodegroupOf(context, context.id));
    },
  },

  'AWS::EKS::AccessEntry': {
    inherits: 'stack-tags',
    async create({ client, properties, tags, made }) {
      const path = entryPath(properties);
      const answer = await client.eks('CreateAccessEntry', path, {
        ...inputOf({ ...properties, AccessPolicies: undefined }),
        tags,
      });
      made(`${textOf(properties.PrincipalArn)}|${textOf(properties.ClusterName)}`, {
        AccessEntryArn: (answer as { accessEntry: Properties }).accessEntry.accessEntryArn,
      });
      for (const policy of listOf(properties.AccessPolicies))
        await client.eks('AssociateAccessPolicy', path, inputOf(policy));
    },
    remove: ({ client, properties }) => client.eks('DeleteAccessEntry', entryPath(properties)),
  },
};
