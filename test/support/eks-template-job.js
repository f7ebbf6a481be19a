// A job on our example of the AWS provider's EKS templates, in a sandbox that `openSandbox` gave.
import { join } from 'node:path';
import { killJob } from './kill-job.js';
import { ROOT } from './paths.js';

export const EKS_EXAMPLE = join(ROOT, 'examples/templates/eks.yaml');
export const EKS_VERSION = ['--kubernetes-version', 'v1.34.1'];

/** Each stage's first step, and about how long the stage lasts in the sandbox. */
const STAGES = [
  { step: 'provision', ms: 14_000, phases: 'ready' },
  { step: 'deletion', ms: 12_000, phases: 'deletion' },
  { step: 'cleanup', ms: 10_000, phases: 'ready' },
];

export const wholeAccount = async ({ make }) => ({
  ...(await make.everything()),
  ...(await make.everythingElse()),
});

export const killEksTemplateJob = (box, seed, number) =>
  killJob(
    box,
    seed,
    number,
    STAGES.map((stage) => ({ ...stage, flags: ['--template', EKS_EXAMPLE, ...EKS_VERSION] })),
  );
