import type { NamedCommand } from '../command.js';

/** Each loads only when it is asked for, so that cleanup never pays for the Kubernetes client. */
const COMMANDS = {
  run: ['Provision, validate, run your tests, validate deletion, and clean up.', () => import('./run.js')],
  provision: [
    'Make a Kubernetes cluster in AWS, with a standalone or a hosted control plane.',
    () => import('./provision.js'),
  ],
  validate: ['Prove that a cluster works, with real traffic and real data.', () => import('./validate.js')],
  cleanup: [
    'Delete what a run or a cluster left in AWS, found by its tags and names.',
    () => import('./cleanup.js'),
  ],
  test: [
    'Run your own tests as a step of the report. A cancel reaches every process that they started.',
    () => import('./test.js'),
  ],
  report: [
    'Show the reports as a job summary, a pull-request comment, or Markdown on standard output.',
    () => import('./report.js'),
  ],
  bootstrap: [
    'Make or update all that an AWS account needs, check it, and print the workflow to paste.',
    () => import('./bootstrap.js'),
  ],
  doctor: [
    'Check that an AWS account is ready for a run with these options. It changes nothing.',
    () => import('./doctor.js'),
  ],
  list: ['Show the clusters that runs have in AWS, and what is billed for each.', () => import('./list.js')],
  connect: ['Write a kubeconfig for a kept cluster, and print its path.', () => import('./connect.js')],
  extend: ['Keep a cluster for longer, or release it.', () => import('./extend.js')],
  before: [
    'Run a command of your own before provisioning, as a step of the report.',
    () => import('./before.js'),
  ],
  after: [
    'Run a command of your own on the cluster of an earlier `lifecycle` step, whatever became of that.',
    () => import('./after.js'),
  ],
  lifecycle: [
    'All of `run` but its cleanup, for a workflow that cleans up in a job of its own.',
    () => import('./lifecycle.js'),
  ],
  status: ['Set a commit status, at once or when a step of another job ends.', () => import('./status.js')],
  approval: [
    'Find the pull request whose newest commit somebody with write access has approved.',
    () => import('./approval.js'),
  ],
  'cluster-e2e': [
    'Provision and validate a Kubernetes cluster in AWS for the later steps, and delete it when the job ends.',
    () => import('./root-action.js'),
  ],
} as const;

type Name = keyof typeof COMMANDS;

const BOTH: Name[] = ['provision', 'validate', 'cleanup', 'test', 'report'];
export const CLI_COMMANDS: Name[] = ['run', ...BOTH, 'bootstrap', 'doctor', 'list', 'connect', 'extend'];
export const COMPOSITE_ACTIONS: Name[] = [...BOTH, 'before', 'after', 'lifecycle', 'status', 'approval'];

export const summaryOfCommand = (name: Name): string => COMMANDS[name][0];

export async function loadCommand(name: Name): Promise<NamedCommand> {
  const [summary, load] = COMMANDS[name];
  return { name, summary, ...(await load()).command };
}
