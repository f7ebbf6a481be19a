import { expect } from '@jest/globals';
import { readdirSync } from 'node:fs';
import { delimiter } from 'node:path';
import { CHART, installHelm } from '../support/helm.js';
import { temporaryFolder } from '../support/processes.js';
import { openSandbox, testOnRealNodes } from '../support/sandbox.js';

testOnRealNodes('real Helm installs a chart, and one whose pod crashes is diagnosed', async () => {
  const [HOME, reports] = [temporaryFolder(), temporaryFolder()];
  const PATH = [await installHelm(), process.env.PATH].join(delimiter);
  const box = await openSandbox(['--nodes', 'real'], {
    env: { PATH, HELM_CACHE_HOME: HOME, HELM_CONFIG_HOME: HOME },
  });
  const helm = `helm install widgets ${CHART} --namespace widgets --create-namespace`;
  const run = (flags) => box.sh(`cluster-e2e run --phases ready --timeout 4m ${flags}`);
  try {
    const good = await run(
      `--install '${helm} --wait' --test 'kubectl -n widgets exec deployment/web -- expr 6 \\* 7000'`,
    );
    expect(good).toExitWith(0);
    expect(good.all).toMatch(/42000.*passed +install.*passed +ready.*passed +test/s);

    // Helm waits for a pod that restarts until its time is up, and so is given none once the pod has crashed.
    const crashing = [
      `${helm} --set "script=echo no licence file; exit 3"`,
      'until kubectl -n widgets get pods | grep -q CrashLoop; do sleep 1; done',
      `helm -n widgets upgrade widgets ${CHART} --reuse-values --wait --timeout 2s`,
    ];
    const bad = await run(`--report-dir ${reports} --install '${crashing.join('; ')}'`);
    expect(bad).toExitWith(1);
    expect(bad.all).toContain('Your install command failed. A pod that install made is not ready.');
    expect(bad.all).toMatch(
      /Pod widgets\/web-\S+: container app, .*it ended with code 3 \(Error\), its log ends: no licence file/,
    );
    expect(bad.all).toMatch(/clean: [1-9]\d+ deleted/);
    expect(readdirSync(reports, { recursive: true })).toContainEqual(
      expect.stringMatching(/logs\/widgets_web-.*_app\.log$/),
    );
  } finally {
    await box.close();
  }
});
