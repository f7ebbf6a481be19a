// What an upgrade or a scaling changes in each sort of cluster, and what is refused before anything is made.
import { describe, expect, test } from '@jest/globals';
import { InputError } from '../../src/base/errors.js';
import { isAtVersion } from '../../src/cluster/changes.js';
import { stagesOf, titleOfTurn } from '../../src/phases/runner/needs.js';
import { describeRequests } from '../../src/phases/upgrade/gaps.js';
import { checkChanges } from '../../src/provisioners/cluster-api/changes/check.js';
import { partsIn } from '../../src/provisioners/cluster-api/changes/parts.js';
import { scalePlanOf } from '../../src/provisioners/cluster-api/changes/scale.js';
import { upgradePlanOf } from '../../src/provisioners/cluster-api/changes/upgrade-plan.js';
import { templates } from '../support/templates.js';

const CORE = 'cluster.x-k8s.io';
const object = (group, kind, name, spec, metadata) => ({
  apiVersion: `${group}/v1beta2`,
  kind,
  metadata: { name, ...metadata },
  spec,
});
const refTo = ({ apiVersion, kind, metadata }) => ({ apiVersion, kind, name: metadata.name });

/** A cluster at v1.33.4 with one group of two workers. */
function clusterOf(planeKind, { kind = 'MachineDeployment', machines = {}, more, annotations } = {}) {
  const plane = object(`controlplane.${CORE}`, planeKind, 'c-cp', { version: 'v1.33.4' });
  const source = object(
    `infrastructure.${CORE}`,
    kind === 'MachinePool' ? 'AWSMachinePool' : 'AWSMachineTemplate',
    'm',
    machines,
  );
  const template = { spec: { version: 'v1.33.4', infrastructureRef: refTo(source) } };
  const group = object(CORE, kind, 'c-md-0', { replicas: 2, template, ...more }, { annotations });
  return [object(CORE, 'Cluster', 'c', { controlPlaneRef: refTo(plane) }), plane, source, group];
}
const kubeadm = (given) => clusterOf('KubeadmControlPlane', given);
const pool = (machines) => kubeadm({ kind: 'MachinePool', machines });
const WORKERS = [
  { class: 'a', name: 'md-0', replicas: 1 },
  { class: 'b', name: 'md-1', replicas: 2 },
];
const ofClass = (version) => [
  object(CORE, 'Cluster', 'c', { topology: { version, workers: { machineDeployments: WORKERS } } }),
];
const ofK0rdent = (template, config) => [
  object('k0rdent.mirantis.com', 'ClusterDeployment', 'c', { template, config }),
];

const shown = ({ object: { kind }, spec }) => [kind, spec];
const workers = (version) => ({ template: { spec: { version } } });

describe('an upgrade', () => {
  const k0sWorkers = [
    ['K0sWorkerConfigTemplate', workers('v1.37.1+k0s.0')],
    ['MachineDeployment', workers('v1.37.1')],
  ];
  test.each([
    [
      'standalone',
      templates().standalone,
      '1.37.1',
      'v1.37.1',
      [['K0sControlPlane', { version: 'v1.37.1+k0s.0' }], ...k0sWorkers],
    ],
    [
      'hosted',
      templates().hosted,
      'v1.37.1',
      'v1.37.1',
      [['K0smotronControlPlane', { version: 'v1.37.1-k0s.0' }], ...k0sWorkers],
    ],
    [
      'kubeadm',
      pool(),
      'v1.34.3',
      'v1.34.3',
      [
        ['KubeadmControlPlane', { version: 'v1.34.3' }],
        ['MachinePool', workers('v1.34.3')],
      ],
    ],
    [
      'EKS',
      clusterOf('AWSManagedControlPlane'),
      '1.34',
      '1.34',
      [
        ['AWSManagedControlPlane', { version: 'v1.34.0' }],
        ['MachineDeployment', workers('v1.34.0')],
      ],
    ],
    [
      'a ClusterClass',
      ofClass('v1.33.4'),
      'v1.34.3',
      'v1.34.3',
      [['Cluster', { topology: { version: 'v1.34.3' } }]],
    ],
    [
      'k0rdent',
      ofK0rdent('aws-hosted-cp-1-0-9'),
      'v1.34.3+k0s.1',
      'v1.34.3',
      [['ClusterDeployment', { config: { k0s: { version: 'v1.34.3+k0s.1' } } }]],
    ],
    [
      "k0rdent's EKS",
      ofK0rdent('aws-eks-1-0-3'),
      '1.34',
      '1.34',
      [['ClusterDeployment', { config: { kubernetes: { version: 'v1.34.0' } } }]],
    ],
  ])('of %s', (_name, objects, to, version, edits) => {
    checkChanges(objects, { upgrade: to });
    const plan = upgradePlanOf(partsIn(objects), to);
    expect([plan.version, [plan.first, ...plan.then].map(shown)]).toEqual([version, edits]);
  });

  test("ignores a distribution's suffix, but not a digit", () => {
    const actual = ['v1.34.3+k0s', 'v1.34.3-eks-113cf36', 'v1.34.30', 'v1.34.3-rc.1', undefined];
    expect(actual.map((one) => isAtVersion(one, 'v1.34.3'))).toEqual([true, true, false, false, false]);
    expect(['v1.34.9-eks-1', 'v1.3.4'].map((one) => isAtVersion(one, '1.34'))).toEqual([true, false]);
  });

  test('is followed by the phases that change nothing, and then by the deletion', () => {
    const stages = stagesOf({ phases: ['deletion', 'upgrade', 'scale', 'csi', 'ccm'], dataPath: true });
    expect(stages.map((turns) => turns.map(titleOfTurn).join())).toEqual([
      'ready',
      'ccm,csi',
      'scale',
      'upgrade',
      'ready after upgrade',
      'ccm after upgrade,csi after upgrade',
      'deletion',
    ]);
  });

  test.each([
    [[500, 7500, 1000], 8000, 'was 6.5s, and 2 of 5 requests failed'],
    [[500], 9500, 'was 9s,'],
    [[], 4000, 'was 4s,'],
  ])('reports the longest gap between answers at %j', (answered, endedAt, text) => {
    expect(describeRequests({ startedAt: 0, endedAt, answered, failed: 2 })).toContain(text);
  });
});

test.each([
  ['a group', kubeadm(), undefined, ['MachineDeployment', { replicas: 3 }]],
  [
    'a ClusterClass',
    ofClass('v1.33.4'),
    'md-1',
    [
      'Cluster',
      { topology: { workers: { machineDeployments: [WORKERS[0], { ...WORKERS[1], replicas: 3 }] } } },
    ],
  ],
  [
    'k0rdent',
    ofK0rdent('aws-standalone-cp-1-0-43'),
    'md',
    ['ClusterDeployment', { config: { workersNumber: 3 } }],
  ],
])('a scaling of %s', (_name, objects, group, edit) => {
  expect(shown(scalePlanOf(partsIn(objects), { to: 3, group }).edit)).toEqual(edit);
});

const UP = { upgrade: 'v1.34.3' };
test.each([
  ['has already', kubeadm(), { upgrade: 'v1.33.4' }],
  ['older than', kubeadm(), { upgrade: 'v1.33.2' }],
  ['one minor version at a time', kubeadm(), { upgrade: 'v1.35.0' }],
  ['one minor version at a time', ofK0rdent('aws-hosted-cp-1', { k0s: { version: 'v1.32.1+k0s.0' } }), UP],
  ['needs a whole version', kubeadm(), { upgrade: '1.34' }],
  ['cannot upgrade a RKE2ControlPlane', clusterOf('RKE2ControlPlane'), UP],
  [
    'fixed image in spec.template.spec.ami.id',
    kubeadm({ machines: { template: { spec: { ami: { id: 'ami-1' } } } } }),
    UP,
  ],
  ['instance refresh turned off', pool({ refreshPreferences: { disable: true } }), UP],
  ['OnDelete', kubeadm({ more: { rollout: { strategy: { type: 'OnDelete' } } } }), UP],
  ['but not of mine-1', ofK0rdent('mine-1'), UP],
  ['but not of mine-1', ofK0rdent('mine-1'), { scale: { to: 3 } }],
  ['has already', kubeadm(), { scale: { to: 2 } }],
  ['a maxSize of 2', pool({ maxSize: 2 }), { scale: { to: 3 } }],
  ['a minSize of 2', pool({ scaling: { minSize: 2 } }), { scale: { to: 1 } }],
  ['an autoscaler', kubeadm({ annotations: { [`${CORE}/replicas-managed-by`]: '' } }), { scale: { to: 3 } }],
  ['must name one of: md-0, md-1', ofClass('v1.33.4'), { scale: { to: 3 } }],
  ['must name one of: c-md-0', kubeadm(), { scale: { to: 3, group: 'other' } }],
  ['there is none', templates({ workers: 0 }).standalone, { scale: { to: 3 } }],
])('refused: %s', (message, objects, changes) => {
  const attempt = () => checkChanges(objects, changes);
  expect(attempt).toThrow(InputError);
  expect(attempt).toThrow(message);
});
