import { Route53Client } from '@aws-sdk/client-route-53';
import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { pending, waitFor } from '../../../src/base/wait.js';
import type { Kube } from '../../../src/kube/client.js';
import { CONFIG_MAPS, fieldAt, manifest, NAMESPACES, SECRETS } from '../../../src/kube/objects.js';
import { setFinalizer } from '../../kubernetes/control-loop.js';
import { clusterAt, type Sandbox } from '../../sandbox.js';
import { awsApi, INSTANCE_ROLE, type TagMap } from '../aws-api.js';
import type { Invocation, ToolOutput } from '../tool.js';
import {
  createNetwork,
  createRoles,
  createZones,
  destroyInfrastructure,
  type Account,
} from './infrastructure.js';
import { CLEANUP_ANNOTATION, HOSTED_CLUSTERS, NODE_POOLS, OIDC_CONFIG } from './kinds.js';
import { installOperator } from './operator.js';

const MADE_FOR = 'hypershift.openshift.io/auto-created-for-infra';
const FINALIZER = 'openshift.io/destroy-cluster';

const [text, list] = [{ type: 'string' }, { type: 'string', multiple: true }] as const;
const OPTIONS = {
  name: text,
  namespace: { ...text, default: 'clusters' },
  region: { ...text, default: 'us-east-1' },
  'infra-id': text,
  'base-domain': text,
  'pull-secret': text,
  'release-image': text,
  'node-pool-replicas': { ...text, default: '0' },
  'instance-type': { ...text, default: 'm5.large' },
  'additional-tags': list,
  annotations: list,
  'destroy-cloud-resources': text,
  'cluster-grace-period': text,
  'oidc-storage-provider-s3-bucket-name': text,
  'oidc-storage-provider-s3-region': text,
  'oidc-storage-provider-s3-credentials': text,
} as const;

type Flags = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'];

/** `hypershift install`, `create cluster aws` and `destroy cluster aws`. */
export async function hypershift(sandbox: Sandbox, { args, env, cwd }: Invocation): Promise<ToolOutput> {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: OPTIONS });
  const cluster = clusterAt(sandbox, resolve(cwd, env.KUBECONFIG ?? ''));
  const { kube } = cluster.plane;
  switch (positionals.join(' ')) {
    case 'install': {
      const data = {
        name: required(values, 'oidc-storage-provider-s3-bucket-name'),
        region: required(values, 'oidc-storage-provider-s3-region'),
      };
      await kube.apply(manifest(CONFIG_MAPS, OIDC_CONFIG, { data }));
      await installOperator(sandbox, cluster);
      return {};
    }
    case 'create cluster aws':
      await create(await accountOf(sandbox, values.region), kube, values, cwd);
      return { stderr: 'Applied Kube resource\n' };
    case 'destroy cluster aws':
      await destroy(sandbox, kube, values);
      return { stderr: 'Successfully destroyed cluster and infrastructure\n' };
    default:
      throw new Error(`the sandbox's hypershift has no command "${positionals.join(' ')}"`);
  }
}

const accountOf = async (sandbox: Sandbox, region: string): Promise<Account> => ({
  client: (await sandbox.gateway.region(region)).clientOf('hypershift'),
  dns: new Route53Client(awsApi(sandbox, region, INSTANCE_ROLE).config),
  region,
  signal: sandbox.signal,
});

function required(flags: Flags, name: keyof Flags): string {
  const value = flags[name];
  if (typeof value !== 'string') throw new Error(`--${name} is required`);
  return value;
}

const pairsIn = (texts: string[]): TagMap =>
  Object.fromEntries(texts.map((pair) => [pair.replace(/=.*/, ''), pair.replace(/[^=]*=/, '')]));

async function create(account: Account, kube: Kube, flags: Flags, cwd: string): Promise<void> {
  const [name, { namespace, region }] = [required(flags, 'name'), flags];
  const pullSecretFile = resolve(cwd, required(flags, 'pull-secret'));
  if (await kube.get(HOSTED_CLUSTERS, { name, namespace }))
    throw new Error(`hostedcluster ${namespace}/${name} already exists`);
  const infraId = flags['infra-id'] ?? `${name}-${randomBytes(3).toString('hex').slice(1)}`;
  const naming = { name, infraId, baseDomain: required(flags, 'base-domain') };
  const fields = (flags['additional-tags'] ?? []).flatMap((csv) => csv.match(/"[^"]*"|[^,]+/g) ?? []);
  const tags = pairsIn(fields.map((field) => field.replaceAll('"', '')));

  const { vpc, subnet, zone } = await createNetwork(account, naming, tags);
  const zones = await createZones(account, naming, tags, vpc);
  const { data: bucket = {} } = (await kube.get(CONFIG_MAPS, OIDC_CONFIG)) ?? {};
  const issuerURL = `https://${bucket.name ?? ''}.s3.${bucket.region ?? ''}.amazonaws.com/${infraId}`;
  const rolesRef = await createRoles(account, infraId, issuerURL, tags);

  const labels = { [MADE_FOR]: infraId };
  const secret = async (suffix: string, data: TagMap): Promise<{ name: string }> => {
    await kube.apply(manifest(SECRETS, { name: `${name}-${suffix}`, namespace, labels }, { data }));
    return { name: `${name}-${suffix}` };
  };
  await kube.apply(manifest(NAMESPACES, { name: namespace, labels }));
  const pullSecret = await secret('pull-secret', {
    '.dockerconfigjson': await readFile(pullSecretFile, 'base64'),
  });
  const activeKey = await secret('etcd-encryption-key', { key: randomBytes(32).toString('base64') });
  const release = { image: required(flags, 'release-image') };
  const resourceTags = Object.entries(tags).map(([key, value]) => ({ key, value }));
  const cloudProviderConfig = { vpc, zone, subnet: { id: subnet } };
  const spec = {
    ...{ release, pullSecret, issuerURL, infraID: infraId },
    dns: { baseDomain: naming.baseDomain, ...zones },
    etcd: { managementType: 'Managed', managed: { storage: { type: 'PersistentVolume' } } },
    networking: { networkType: 'OVNKubernetes' },
    secretEncryption: { type: 'aescbc', aescbc: { activeKey } },
    services: ['APIServer', 'Ignition', 'Konnectivity', 'OAuthServer'].map((service) => ({
      service,
      servicePublishingStrategy: { type: service === 'APIServer' ? 'LoadBalancer' : 'Route' },
    })),
    platform: { type: 'AWS', aws: { region, rolesRef, resourceTags, cloudProviderConfig } },
  };
  const annotations = pairsIn(flags.annotations ?? []);
  await kube.create(manifest(HOSTED_CLUSTERS, { name, namespace, labels, annotations }, { spec }));
  const aws = {
    instanceType: flags['instance-type'],
    instanceProfile: `${infraId}-worker`,
    subnet: { id: subnet },
  };
  const pool = {
    ...{ release, clusterName: name, replicas: Number(flags['node-pool-replicas']) },
    management: { upgradeType: 'Replace' },
    platform: { type: 'AWS', aws },
  };
  await kube.apply(manifest(NODE_POOLS, { name: `${name}-${zone}`, namespace, labels }, { spec: pool }));
}

async function destroy(sandbox: Sandbox, kube: Kube, flags: Flags): Promise<void> {
  const ref = { name: required(flags, 'name'), namespace: flags.namespace };
  const cluster = await kube.get(HOSTED_CLUSTERS, ref);
  if (!cluster) throw new Error('required inputs are missing: infrastructure ID is required');
  await setFinalizer(kube, HOSTED_CLUSTERS, cluster, FINALIZER, true);
  if (flags['destroy-cloud-resources'] !== 'false')
    await kube.patch(HOSTED_CLUSTERS, ref, { metadata: { annotations: { [CLEANUP_ANNOTATION]: 'true' } } });
  await kube.delete(HOSTED_CLUSTERS, ref);
  const isOursAlone = async (): Promise<unknown> =>
    ((await kube.get(HOSTED_CLUSTERS, ref))?.metadata.finalizers ?? []).length <= 1 || pending('');
  await waitFor("the operator's finalizers", isOursAlone, sandbox, { intervalMs: 200 });

  const { infraID, platform } = cluster.spec;
  const issuer = String(fieldAt(cluster, 'spec.issuerURL'));
  await destroyInfrastructure(await accountOf(sandbox, platform.aws.region), infraID, issuer);
  for (const { metadata } of await kube.list({
    api: SECRETS,
    namespace: ref.namespace,
    labels: `${MADE_FOR}=${infraID}`,
  }))
    await kube.delete(SECRETS, metadata);
  await kube.patch(HOSTED_CLUSTERS, ref, { metadata: { finalizers: [] } });
}
