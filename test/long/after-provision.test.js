// `provision` has ended, and the user's own steps then make a volume that names no cluster.
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLAIMS, manifest } from '../../src/kube/objects.js';
import { named, useAccount } from '../support/account.js';
import { claimNamelessVolume } from '../support/nameless-volume.js';
import { playTool } from '../support/own-tool.js';
import { startPlayedCluster } from '../support/played-cluster.js';
import { temporaryFolder } from '../support/processes.js';

const NAME = 'e2e-7-1-standalone';
const CLEANUP = ['cleanup', '--run-id', '7'];
const account = useAccount();
let [played, tool, state, before, volume] = [];

const here = (args) => account.cli(args, { XDG_STATE_HOME: state });
const inAnotherJob = (args) => account.cli(args, { XDG_STATE_HOME: temporaryFolder() });

/** To ask a cluster whose kubeconfig is empty would give a warning. */
async function expectNotAskedAgain() {
  writeFileSync(join(state, 'cluster-e2e', `${NAME}.kubeconfig`), '');
  const ran = await here(CLEANUP);
  expect(ran).toExitWith(0);
  expect(ran.stderr).not.toContain('warning');
}

beforeAll(async () => (played = await startPlayedCluster()));
afterAll(() => played?.plane.stop());
beforeEach(async () => {
  await played.reset();
  [state, before] = [temporaryFolder(), await account.make.everything()];
  tool = await playTool({
    async up({ E2E_TAGS_JSON, KUBECONFIG }) {
      const { instance } = await account.make.standalone(NAME, JSON.parse(E2E_TAGS_JSON));
      await played.addNode('node', { providerID: `aws:///us-east-1a/${instance}` });
      writeFileSync(KUBECONFIG, played.plane.kubeconfig);
    },
    down: () => account.cleanup(named(NAME)),
  });
  expect(await here(['provision', '--run-id', '7', '--up-command', tool.command('up')])).toExitWith(0);
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const { metadata } = await played.kube.create(
    manifest(CLAIMS, { generateName: 'data-', namespace: 'default' }, { spec }),
  );
  volume = await claimNamelessVolume(played.kube, account.make, { uid: metadata.uid, claim: metadata.name });
});
afterEach(() => tool.close());

test('a dry run, and a cleanup of another run or region, change nothing, and the cleanup then takes it', async () => {
  const made = await account.make.everything();
  expect(await here([...CLEANUP, '--dry-run'])).toExitWith(0);
  expect(await here(['cleanup', '--run-id', '8'])).toExitWith(0);
  expect(await here([...CLEANUP, '--region', 'eu-west-1'])).toExitWith(1);
  await here([...CLEANUP, '--region', 'us-east-1,eu-west-1', '--exclude', 'us-east-1']);
  expect(await account.make.everything()).toEqual(made);

  expect(await here(CLEANUP)).toExitWith(0);
  expect(await account.make.everything()).toEqual(before);
  await expectNotAskedAgain();
});

test("after the job's kind-only step, the cleanup job takes it", async () => {
  expect(await here([...CLEANUP, '--kind-only'])).toExitWith(0);
  expect(await inAnotherJob(CLEANUP)).toExitWith(0);
  expect(await account.make.everything()).toEqual(before);
});

test('kind-only passes with a warning when AWS refuses it, and a later cleanup tries again', async () => {
  account.fault = () => 'deny';
  const ran = await here([...CLEANUP, '--kind-only']);
  expect(ran).toExitWith(0);
  expect(ran.stderr).toContain('may be left');

  account.fault = () => undefined;
  expect(await here(CLEANUP)).toExitWith(0);
  expect(await account.make.everything()).toEqual(before);
});

test('the deletion phase answers for it', async () => {
  const flags = ['--provisioner', 'command', '--cluster-name', NAME, '--down-command', tool.command('down')];
  expect(await here(['validate', '--phases', 'deletion', ...flags])).toExitWith(0);
  expect(await account.make.everything()).toEqual(before);
  await expectNotAskedAgain();
});

test('an excluded one is left as it was', async () => {
  const { [volume]: untouched } = await account.make.whole();
  expect(await here([...CLEANUP, '--exclude', volume])).toExitWith(0);
  expect((await account.make.whole())[volume]).toEqual(untouched);
  expect(untouched.tags).toHaveProperty('CSIVolumeName');
});

test('a note that cannot be read does not keep cleanup from the cluster', async () => {
  writeFileSync(join(state, 'cluster-e2e', `${NAME}.provisioned`), '{');
  const ran = await here(CLEANUP);
  expect(ran).toExitWith(0);
  expect(ran.stderr).toContain('Could not read');
  expect(Object.keys(await account.make.everything()).filter((id) => !(id in before))).toEqual([volume]);
});
