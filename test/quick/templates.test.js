import { describe, expect, test } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { cli } from '../support/processes.js';
import { templates } from '../support/templates.js';

const ofKind = (manifests, kind) => manifests.filter((object) => object.kind === kind);
const one = (manifests, kind) => ofKind(manifests, kind)[0];

/** As Helm reads them. */
function chartValues(config) {
  const [cloudController, ebs] = config.spec.extensions.helm.charts.map(({ values }) =>
    parse(values, { version: '1.1' }),
  );
  return { cloudController, ebs };
}

const { standalone, hosted } = templates({ extraTags: { enabled: 'on', build: '1e3' } });
const CONFIGS = {
  standalone: one(standalone, 'K0sControlPlane').spec.k0sConfigSpec.k0s,
  hosted: one(hosted, 'K0smotronControlPlane').spec.k0sConfig,
};

describe.each(Object.entries({ standalone, hosted }))('%s', (name, manifests) => {
  const cluster = `e2e-101-1-${name}`;
  const { additionalTags } = one(manifests, 'AWSCluster').spec;

  test('tags everything at creation, volumes too, with values that stay strings', () => {
    expect(additionalTags).toEqual({
      enabled: 'on',
      build: '1e3',
      'cluster-e2e/run': '101',
      'cluster-e2e/cluster': cluster,
      'cluster-e2e/repository': 'local',
      'cluster-e2e/expires': expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
    });
    expect(chartValues(CONFIGS[name]).ebs.controller).toEqual({
      k8sTagClusterId: cluster,
      extraVolumeTags: additionalTags,
    });
  });

  test('carries the fixes that both need', () => {
    expect(CONFIGS[name].spec.network).toMatchObject({ provider: 'calico', calico: { mode: 'ipip' } });
    expect(chartValues(CONFIGS[name]).ebs).toMatchObject({
      node: { kubeletPath: '/var/lib/k0s/kubelet' },
      defaultStorageClass: { enabled: true },
    });
    expect(one(manifests, 'AWSCluster').spec.sshKeyName).toBe('');
    for (const { spec } of ofKind(manifests, 'AWSMachineTemplate'))
      expect(spec.template.spec.instanceMetadataOptions.httpPutResponseHopLimit).toBe(2);
  });
});

test('standalone takes one zone, checks health over TCP, and selects controllers as k0s labels them', () => {
  expect(one(standalone, 'AWSCluster').spec).toMatchObject({
    network: { vpc: { availabilityZoneUsageLimit: 1 } },
    controlPlaneLoadBalancer: { healthCheckProtocol: 'TCP' },
  });
  expect(chartValues(CONFIGS.standalone).cloudController.nodeSelector).toEqual({
    'node-role.kubernetes.io/control-plane': 'true',
  });
});

test("hosted removes the selector with a literal null, and tags its API's load balancer", () => {
  expect(chartValues(CONFIGS.hosted).cloudController.nodeSelector).toEqual({
    'node-role.kubernetes.io/control-plane': null,
  });
  const { patches, version } = one(hosted, 'K0smotronControlPlane').spec;
  expect(Object.values(parse(patches[0].patch.content).metadata.annotations)[0].split(',')).toContain(
    'cluster-e2e/cluster=e2e-101-1-hosted',
  );
  expect(version).toBe('v1.36.3-k0s.2');
});

test('with no workers, the controllers take the pods', () => {
  const manifests = templates({ workers: 0 }).standalone;
  expect(ofKind(manifests, 'MachineDeployment')).toEqual([]);
  expect(one(manifests, 'K0sControlPlane').spec.k0sConfigSpec.args).toContain('--no-taints');
});

test('a dry run prints the manifests, and contacts nothing', async () => {
  const ran = await cli(['provision', '--dry-run', '--name', 'arm', '--keep-for', '1h'], {
    env: { AWS_DEFAULT_REGION: 'eu-west-1', GITHUB_RUN_ID: '101', GITHUB_RUN_ATTEMPT: '2', PATH: '' },
  });
  expect(ran).toExitWith(0);
  const manifests = parseAllDocuments(ran.stdout).map((document) => document.toJS());
  expect(manifests[0]).toMatchObject({ kind: 'Cluster', metadata: { name: 'e2e-101-2-arm-standalone' } });
  expect(manifests[1].spec).toMatchObject({
    region: 'eu-west-1',
    additionalTags: { 'cluster-e2e/keep': expect.any(String) },
  });
});
