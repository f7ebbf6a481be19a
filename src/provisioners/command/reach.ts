// Whether cleanup would find a cluster that the user's own tool has made.
import type { Aws } from '../../aws/client.js';
import { present, unique } from '../../base/lists.js';
import { isOrExtends } from '../../identity/names.js';
import { listKind } from '../../inventory/kind.js';
import { instance } from '../../inventory/kinds/ec2/instance.js';
import { lookUp, refuseGaps, type LookedUp } from '../../inventory/survey.js';
import { COMPUTE_TYPE, instanceIdOf, meets, MACHINES } from '../../kube/nodes.js';
import { nameOf, type Node } from '../../kube/objects.js';
import { namesIn } from '../../ownership/marks.js';
import { isEksCluster, isLive, isVpc, type Resource } from '../../ownership/resource.js';
import { selectorOfNames } from '../../ownership/selector.js';

export interface Reach {
  /** What cleanup would delete. */
  doomed: Resource[];
  /** The names under which it finds that, besides the cluster's own. */
  otherNames: string[];
  /** The nodes' instances among it. */
  instances: Resource[];
  /** For each node that it would miss, why. */
  missed: string[];
  /** The nodes' VPCs that it would leave. */
  vpcsLeft: string[];
}

/** EKS runs these itself, and removes them with the cluster. */
const isRunByEks = ({ metadata }: Node): boolean =>
  ['fargate', 'auto'].includes(metadata.labels?.[COMPUTE_TYPE] ?? '');

const isMachine = (node: Node): boolean =>
  MACHINES.rules.every((rule) => meets(node, rule)) && node.metadata.labels?.[COMPUTE_TYPE] !== 'hybrid';

/** A node that no cloud controller has initialised names no instance, and is known by its address. */
async function instancesOf(node: Node, aws: Aws): Promise<Resource[]> {
  const id = instanceIdOf(node);
  const addresses = (node.status?.addresses ?? []).flatMap(({ type, address }) =>
    type === 'InternalIP' ? address : [],
  );
  if (id === undefined && addresses.length === 0) return [];
  const filter = id
    ? { Name: 'instance-id', Values: [id] }
    : { Name: 'private-ip-address', Values: addresses };
  return (await listKind(instance, aws, filter)).filter(isLive);
}

function whyMissed(node: Node, [found]: Resource[], { snapshot, decisions }: LookedUp): string {
  if (!found) return `${nameOf(node)} is no instance of this account in ${snapshot.regions.join()}`;
  const subject = `${nameOf(node)} is ${found.id}`;
  const [, decision] = [...decisions].find(([{ id }]) => id === found.id) ?? [];
  if (decision && decision.outcome !== 'delete') return `${subject}, which would stay (${decision.why})`;
  const names = namesIn(found);
  return `${subject}, whose tags name ${names.length > 0 ? names.join(' and ') : 'no cluster'}`;
}

/** Asks what cleanup asks. A keep tag only puts the deletion off, so it does not count. */
export async function reachOf(
  aws: Aws,
  name: string,
  repository: string | undefined,
  nodes: Node[],
): Promise<Reach> {
  const scan = refuseGaps(await lookUp(aws, selectorOfNames([name]), { repository, ignoreKeep: true }));
  const { parts: doomed } = scan;
  const ids = new Set(doomed.map(({ id }) => id));
  const byProviderId = (node: Node): Resource[] =>
    doomed.filter(({ id }) => node.spec?.providerID?.endsWith(`/${id}`));

  const [instances, missed]: [Resource[], string[]] = [[], []];
  for (const node of nodes.filter(isMachine)) {
    if (isRunByEks(node)) {
      if (!doomed.some(isEksCluster)) missed.push(`${nameOf(node)} is of an EKS cluster that is not ${name}`);
      continue;
    }
    const known = byProviderId(node);
    const candidates = known.length > 0 ? known : await instancesOf(node, aws);
    const reached = candidates.find(({ id }) => ids.has(id));
    if (reached) instances.push(reached);
    else missed.push(whyMissed(node, candidates, scan));
  }
  const vpcs = new Set(doomed.filter(isVpc).map(({ id }) => id));
  return {
    doomed,
    otherNames: unique(doomed.flatMap(namesIn)).filter((one) => one !== name && isOrExtends(one, name)),
    instances,
    missed,
    vpcsLeft: unique(
      present([...instances, ...doomed.filter(isEksCluster)].flatMap(({ vpcIds }) => vpcIds)),
    ).filter((id) => !vpcs.has(id)),
  };
}
