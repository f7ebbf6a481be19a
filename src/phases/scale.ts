import { count, present, summarise } from '../base/lists.js';
import type { Options, Settings } from '../base/options.js';
import { integer, matching } from '../base/values.js';
import { pending, type Pending } from '../base/wait.js';
import { checkScale, type Scaling } from '../cluster/changes.js';
import { listKind } from '../inventory/kind.js';
import { instance } from '../inventory/kinds/ec2/instance.js';
import { isLive } from '../ownership/resource.js';
import { instanceIdOf } from '../kube/nodes.js';
import { nameOf, unmet, type Node } from '../kube/objects.js';
import { watchUntil } from '../kube/watch.js';
import { REAL_NODES } from '../kube/workloads.js';
import type { Step } from '../report/events.js';
import { confirmInAws } from './probes/aws-check.js';
import { cannotChange, type Connected, type Phase, type Target } from './runner/phase.js';

const options = {
  'scale-to': { description: 'How many nodes `scale` gives a group of workers.', value: integer(1, 500) },
  'scale-group': {
    description: 'The name of the group that `scale` changes, or its end, such as `md-0`.',
    value: matching(/^[\w.-]+$/, "a group's name"),
  },
} satisfies Options;

type Given = Settings<typeof options>;

export const scale: Phase<Given> = {
  name: 'scale',
  stage: 5,
  options,
  needs: ({ scaleTo: to, scaleGroup: group }) => ({
    option: 'scale-to',
    phase: 'ready',
    aws: true,
    changes: { scale: to === undefined ? undefined : { to, group } },
  }),
  async check(target) {
    await planned(target);
  },
  run,
};

async function planned({
  cluster,
  guest,
  scaleTo: to = 0,
  scaleGroup: group,
}: Connected & Given): Promise<{ scaling: Scaling; before: Node[] }> {
  if (!cluster.scale) throw cannotChange('scale');
  const scaling = await cluster.scale({ to, group });
  const before = await scaling.members(await guest.list(REAL_NODES));
  checkScale(scaling.group, before.length, to);
  return { scaling, before };
}

async function run(target: Target & Given, step: Step): Promise<string> {
  const { guest, scaleTo: to = 0 } = target;
  const { scaling, before } = await planned(target);
  // The provisioner chooses which nodes go, so every node's instance is confirmed in AWS beforehand.
  const terminations = new Map<Node, () => Promise<void>>();
  for (const node of to < before.length ? before : [])
    terminations.set(node, await instanceSeen(target, node, step));

  await scaling.run(step);
  const check = async ({ nodes }: { nodes: Node[] }): Promise<Node[] | Pending> => {
    const members = await scaling.members(nodes);
    const isAmong = (others: Node[], node: Node): boolean =>
      others.some(({ metadata }) => metadata.uid === node.metadata.uid);
    const removed = before.filter((node) => !isAmong(members, node));
    const faults = present([
      members.length !== to && `it has ${count(members.length, 'node')}`,
      ...members.map((node) => unmet(node, 'Ready') && `${nameOf(node)} is ${unmet(node, 'Ready') ?? ''}`),
      ...removed.map((node) => isAmong(nodes, node) && `the Node ${nameOf(node)} is still there`),
    ]);
    return faults.length === 0 ? removed : pending(summarise(faults, 3, '; '));
  };
  const removed = await watchUntil(
    guest,
    `${count(to, 'node')} in ${scaling.group}`,
    { nodes: REAL_NODES },
    check,
    step,
  );
  for (const node of removed) await terminations.get(node)?.();
  return `${scaling.group} went from ${before.length} to ${count(to, 'Ready node')}`;
}

function instanceSeen(target: Target, node: Node, step: Step): Promise<() => Promise<void>> {
  const id = instanceIdOf(node) ?? '';
  return confirmInAws(target, step, {
    what: `the instance of ${nameOf(node)}`,
    whyNot: id === '' ? 'its provider id names no EC2 instance' : undefined,
    exists: async (aws) =>
      (await listKind(instance, aws, { Name: 'instance-id', Values: [id] })).some(isLive),
  });
}
