// Runs the text of the pages. installs.test.js runs `npm start`.
import { expect, test } from '@jest/globals';
import { readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { stepsIn } from '../support/act.js';
import { BUILD, ROOT } from '../support/paths.js';
import { temporaryFolder } from '../support/processes.js';
import { useWorkflowBed } from '../support/workflow-bed.js';

const bed = useWorkflowBed({ mayDoAll: true });

const blocksOf = (page, language) =>
  [...readFileSync(join(ROOT, page), 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)]
    .filter((found) => found[1] === language)
    .map((found) => found[2]);
const tutorial = (language) => blocksOf('docs/tutorial.md', language);
const [CLUSTER_API, EKS, NUKE] = blocksOf('README.md', 'yaml');

/** The sandbox starts with the nodes' role, which an empty account lacks. */
const EMPTY_ACCOUNT = `role=cluster-e2e.cluster-api-provider-aws.sigs.k8s.io
aws iam remove-role-from-instance-profile --instance-profile-name cluster-e2e-node --role-name $role
aws iam delete-instance-profile --instance-profile-name cluster-e2e-node
aws iam delete-role --role-name $role`;

function inCheckout(script) {
  const folder = temporaryFolder();
  symlinkSync(BUILD, join(folder, 'dist'));
  symlinkSync(join(ROOT, 'examples'), join(folder, 'examples'));
  const path = `${process.env.CLI_FOLDER}${delimiter}$PATH`;
  return bed.box.sh(`set -e; cd ${folder}; export HOME=${folder} PATH="${path}"\n${script}`);
}

/** Each line that the page shows is printed, with `…` for any text. */
function expectOutput({ all }, shown) {
  for (const line of shown.trim().split('\n'))
    expect(all).toMatch(new RegExp(line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*')));
}

async function expectGreen(workflow, runId) {
  const before = await bed.box.make.whole();
  const { ended, artifacts } = bed.act({ workflow, runId });
  expect(await ended).toExitWith(0);
  expect(await bed.box.make.whole()).toEqual(before);
  return stepsIn(artifacts, 'default.e2e');
}

test('the tutorial leads from an empty account to a green pull request', async () => {
  const [deploy, readRole, doctor, dryRun] = tutorial('sh');
  const [findings, steps, nothing] = tutorial('text');
  const checked = await inCheckout([EMPTY_ACCOUNT, deploy, readRole, doctor].join('\n'));
  expect(checked).toExitWith(0);
  expectOutput(checked, findings);

  // Some phases run side by side.
  const ran = await expectGreen(tutorial('yaml')[0], 1234);
  expect(ran.sort()).toEqual(steps.trim().replace(/ +/g, ' ').split('\n').sort());

  const swept = await inCheckout(dryRun);
  expect(swept).toExitWith(0);
  expectOutput(swept, nothing);
});

test.each([
  ['Cluster API', CLUSTER_API, 401],
  ['EKS', `${CLUSTER_API}      ${EKS}`, 402],
])("the README's workflow for %s passes", async (_, workflow, runId) => {
  expect(await expectGreen(workflow, runId)).toEqual(
    expect.arrayContaining(['ready passed', 'csi passed', 'test passed', 'deletion passed']),
  );
});

test("the README's commands check a cluster and plan a cleanup, which its workflow then makes", async () => {
  const before = await bed.account();
  await bed.box.make.standalone('dev.example.com', {});
  const { kubeconfig } = JSON.parse((await bed.box.cli(['provision', '--run-id', '403', '--json'])).stdout);
  const ran = await inCheckout(
    `mkdir .kube; cp ${kubeconfig} .kube/config\n${blocksOf('README.md', 'sh')[1]}`,
  );
  expect(ran).toExitWith(0);
  expect(ran.all).toMatch(/csi.*passed.*vpc-/s);
  expect(await bed.box.cli(['cleanup', '--run-id', '403'])).toExitWith(0);

  const payload = { inputs: { 'cluster-name': 'dev.example.com' } };
  expect(await bed.act({ workflow: NUKE, event: 'workflow_dispatch', payload, runId: 404 }).ended).toExitWith(
    0,
  );
  expect(await bed.account()).toEqual(before);
});
