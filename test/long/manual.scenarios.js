// Runs the text of the pages. installs.test.js runs `npm start`.
import { expect, test } from '@jest/globals';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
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
const [JANITOR, EKS, HOSTED] = blocksOf('README.md', 'yaml');

/** In a project that has the package, so that npx asks no registry. */
function inProject(script) {
  const folder = temporaryFolder();
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(join(BUILD, 'cli.mjs'), join(folder, 'node_modules/.bin/cluster-e2e'));
  return bed.box.sh(`set -e; cd ${folder}; export HOME=${folder} npm_config_offline=true\n${script}`);
}

/** Each line that the page shows is printed, with `…` for any text. */
function expectOutput({ all }, shown) {
  for (const line of shown.trim().split('\n'))
    expect(all).toMatch(new RegExp(line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*')));
}

async function expectGreen(workflow, runId, more) {
  const before = await bed.box.make.whole();
  const { ended, artifacts } = bed.act({ workflow, runId, ...more });
  expect(await ended).toExitWith(0);
  expect(await bed.box.make.whole()).toEqual(before);
  return stepsIn(artifacts, 'default.e2e');
}

test('the tutorial leads from its one set-up command to a green pull request', async () => {
  const [setUp, dryRun] = tutorial('sh');
  const [findings, steps, nothing] = tutorial('text');
  expect(blocksOf('README.md', 'sh')[1]).toBe(setUp);
  const printed = await inProject(setUp);
  expect(printed).toExitWith(0);
  expectOutput(printed, findings + tutorial('yaml')[0]);

  // Some phases run side by side. The summary leaves out `stop kind` unless it fails.
  const ran = await expectGreen(printed.all.split('workflows/e2e.yml:\n')[1], 1234);
  const shown = [...steps.trim().split(', '), 'stop kind'].map((step) => `${step} passed`);
  expect(ran.sort()).toEqual(shown.sort());

  const swept = await inProject(dryRun);
  expect(swept).toExitWith(0);
  expectOutput(swept, nothing);
});

test.each([
  ['EKS', EKS, 401, {}, 1],
  ['hosted control planes', HOSTED, 402, { event: 'push', payload: { ref: 'refs/heads/main' } }, 2],
])("the README's workflow for %s passes", async (_, workflow, runId, trigger, clusters) => {
  const steps = await expectGreen(workflow, runId, trigger);
  expect(steps).toContain('test passed');
  expect(steps.filter((step) => /^(csi|deletion) passed$/.test(step))).toHaveLength(2 * clusters);
});

test("the README's janitor takes a cluster that has its tag, once that is old", async () => {
  const before = await bed.account();
  await bed.box.make.standalone('dev', { ci: 'true' });
  const young = await bed.account();
  const sweep = (workflow, runId) => bed.act({ workflow, event: 'schedule', runId }).ended;
  expect(await sweep(JANITOR, 403)).toExitWith(0);
  expect(await bed.account()).toEqual(young);
  // The sandbox's instances cannot be made older.
  expect(await sweep(JANITOR.replace('6h', '0s'), 404)).toExitWith(0);
  expect(await bed.account()).toEqual(before);
});
