import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { killJob } from '../test/support/kill-job.js';
import { EKSCTL_RIGHTS, openSandbox } from '../test/support/open-sandbox.js';

const POINTS = 18;

/** It has what the built-in cluster lacks: a NAT gateway, self-managed nodes and a log group. */
const CONFIG = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
iam: { withOIDC: true }
nodeGroups: [{ name: a, desiredCapacity: 1 }]
managedNodeGroups: [{ name: b, desiredCapacity: 1, privateNetworking: true }]
cloudWatch: { clusterLogging: { enableTypes: [api] } }
`;

/** Gives the cluster a load balancer that carries its name alone, as a user's tests do. */
const USER_TEST = `kubectl create service loadbalancer web --tcp 80
  kubectl wait service/web --for 'jsonpath={.status.loadBalancer.ingress}' --timeout 2m`;

/** An odd number of stages, so that each meets both clusters. */
const stagesWith = (flags) =>
  [
    { step: 'provision', line: '.*deploying stack .*-cluster"', ms: 1500, phases: 'ready' },
    { step: 'provision', line: '.*deploying stack .*-cluster"', ms: 7000, phases: 'ready' },
    { step: 'provision', line: '.*deploying stack .*-addon-vpc-cni"', ms: 1500, phases: 'ready' },
    { step: 'provision', line: '.*deploying stack .*-nodegroup-', ms: 7000, phases: 'ready' },
    { step: 'ccm', ms: 3000, phases: 'ccm' },
    { step: 'deletion', ms: 4000, phases: 'deletion', test: USER_TEST },
    { step: 'deletion', line: '.*will delete stack', ms: 12_000, phases: 'deletion' },
    { step: 'cleanup', ms: 6000, phases: 'ready', test: USER_TEST },
    { step: 'cleanup', ms: 14_000, phases: 'ready', test: USER_TEST },
  ].map(({ test, ...stage }) => ({ ...stage, flags: [...flags, ...(test ? ['--test', test] : [])] }));

export async function* chaosEksctl() {
  const seed = process.env.CHAOS_SEED ?? '1';
  const box = await openSandbox(['--nodes', 'simulated', ...EKSCTL_RIGHTS]);
  const points = [];
  try {
    const template = join(box.env.CLUSTER_E2E_SANDBOX, 'cluster.yaml');
    writeFileSync(template, CONFIG);
    // The first to be killed is run 2000.
    await box.make.eksctlCluster('e2e-200-1-standalone');
    await box.make.eksctlCluster('e2e-20000-1-standalone');
    for (let number = 0; number < POINTS; number++) {
      const flags = number % 2 === 0 ? ['--provisioner', 'eksctl'] : ['--template', template];
      const { step, atKill, swept, left, harmed } = await killJob(box, seed, number, stagesWith(flags));
      const isClean = swept.code === 0 && left.length + harmed.length === 0;
      if (!isClean) console.error({ number, step, left, harmed }, swept.all.slice(-6000));
      points.push({ isClean, hadLeft: atKill.length > 0 });
    }
  } finally {
    await box.close();
  }
  const clean = points.filter(({ isClean }) => isClean).length;
  yield {
    figure: `seed ${seed}: ${clean} of ${POINTS} kills left nothing and harmed nothing; ${points.filter(({ hadLeft }) => hadLeft).length} had left something in AWS`,
    target: 'all',
    isMet: clean === POINTS,
  };
}
