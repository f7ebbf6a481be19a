// The real eksctl. It looks at a stack only every half minute, so each job takes several minutes.
import { expect } from '@jest/globals';
import { inside, REAL, testWith } from '../support/real-programs.js';
import { EKSCTL_RIGHTS, openSandbox } from '../support/sandbox.js';

const test = testWith('eksctl');
const HANG_MS = 1_200_000;

async function job(phases) {
  const box = await openSandbox(['--nodes', 'simulated', ...EKSCTL_RIGHTS, '--controllers', REAL]);
  try {
    const ran = await inside(box, 'whole', ['--run-id', '1', '--provisioner', 'eksctl', '--phases', phases]);
    expect(ran).toExitWith(0);
    expect(ran.left).toEqual([]);
    return JSON.parse(ran.stdout);
  } finally {
    await box.close();
  }
}

test(
  'the main job passes on the built-in ClusterConfig, and leaves the sweep nothing',
  async () => {
    const { phases, cleanup } = await job('ready,ccm,csi,deletion');
    expect(phases.map(({ name }) => name).sort()).toEqual(['ccm', 'csi', 'deletion', 'ready']);
    expect(cleanup.deleted).toEqual([]);
  },
  HANG_MS,
);

test(
  'cleanup alone removes all that eksctl has made',
  async () => {
    const { cleanup } = await job('ready');
    expect(cleanup.deleted.map(({ kind }) => kind)).toEqual(
      expect.arrayContaining(['stack', 'eks-cluster', 'oidc-provider', 'role', 'vpc']),
    );
  },
  HANG_MS,
);
