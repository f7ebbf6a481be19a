import { afterAll, beforeAll } from '@jest/globals';
import { PULL_REQUEST, startAct } from './act.js';
import { openSandbox } from './sandbox.js';

/** A sandbox that holds another run's cluster. `before` is the account as each scenario should leave it. */
export function useWorkflowBed() {
  const bed = {
    act: (options) =>
      startAct({
        box: bed.box,
        tools: process.env.WORKFLOW_TOOLS,
        event: 'pull_request',
        payload: PULL_REQUEST,
        ...options,
      }),
    account: () => bed.box.make.everything(),
    kindClusters: async () => (await bed.box.sh('kind get clusters 2> /dev/null')).all,
  };
  beforeAll(async () => {
    bed.box = await openSandbox(['--nodes', 'simulated']);
    await bed.box.make.standalone('e2e-1012-1-standalone');
    bed.before = await bed.account();
  });
  afterAll(() => bed.box?.close());
  return bed;
}
