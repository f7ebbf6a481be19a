import { present, unique } from '../base/lists.js';
import { formatTime, ownersOf, sharersOf, TAG, type Tags } from '../identity/tags.js';
import type { Inventory } from './inventory.js';
import { isGlobal, kindOf } from './kinds/index.js';
import { isEksCluster, label, UNSUPPORTED, type Resource } from './resource.js';
import { borrowersTags, stampFor, type Retagging } from './retagging.js';
import { selectAll, type Selection } from './selection.js';
import type { Rules } from './rules.js';

export interface Staying {
  resource: Resource;
  why: string;
}

/** What becomes of each resource that a selector reaches. */
export interface Fates {
  inventory: Inventory;
  selection: Selection;
  /** What is to go. */
  doomed: Resource[];
  retaggings: Retagging[];
  /** Ours, but protected or needed by somebody else: a leak. */
  stuck: Staying[];
  kept: Staying[];
  spared: Staying[];
}

export interface FateRules extends Rules {
  /** Clusters are being deleted on a host that survives, so its instances will let go of their volumes. */
  volumesWillDetach?: boolean;
  /** For the clusters that their age selects, the time of each one's newest resource. */
  newest?: ReadonlyMap<string, number>;
}

/** Global resources that another region's fates leave standing. */
type Needed = Partial<Record<'kept' | 'stuck', Staying[]>>;

/** The fates in each region. A global resource is in every inventory, and goes only if no region needs it. */
export function decideAll(inventories: Inventory[], rules: FateRules, selections: Selection[]): Fates[] {
  for (let needed: Needed = {}; ;) {
    const all = inventories.map((inventory, i) => decideFates(inventory, rules, selections[i], needed));
    const globals = (list: 'kept' | 'stuck'): Staying[] =>
      all.flatMap((fates) => fates[list]).filter(({ resource }) => isGlobal(resource));
    needed = { kept: globals('kept'), stuck: globals('stuck') };
    const staying = new Set(
      Object.values(needed)
        .flat()
        .map(({ resource }) => resource),
    );
    if (!all.some(({ doomed }) => doomed.some((resource) => staying.has(resource)))) return all;
  }
}

/** It calls nothing, so a dry run shows exactly what a real one starts from. */
export function decideFates(
  inventory: Inventory,
  rules: FateRules,
  selection = selectAll([inventory], rules)[0] as Selection,
  needed: Needed = {},
): Fates {
  const doomed = new Map<string, Resource>();
  const [kept, spared, stuck]: [Staying[], Staying[], Staying[]] = [[], [], []];
  for (const verdict of selection.verdicts.values()) {
    const { resource } = verdict;
    if (verdict.fate !== 'selected') ({ kept, spared, disputed: stuck })[verdict.fate].push(verdict);
    else if (resource.obstacle) stuck.push({ resource, why: resource.obstacle });
    else doomed.set(resource.id, resource);
  }
  for (const one of needed.kept ?? []) if (doomed.delete(one.resource.id)) kept.push(one);
  for (const one of needed.stuck ?? []) if (doomed.delete(one.resource.id)) stuck.push(one);

  const rescue = (roots: Resource[], into: Staying[], verb: string): void => {
    for (const [resource, root] of dependenciesOfAll(inventory, roots)) {
      if (doomed.delete(resource.id)) into.push({ resource, why: `${verb} ${label(root)}` });
    }
  };
  const resourcesOf = (list: Staying[]): Resource[] => list.map(({ resource }) => resource);
  const others = othersInTheWay(inventory, doomed, selection, rules);
  // AWS would remove a kept interface with its instance.
  for (const { resource } of kept.filter(({ resource }) => resource.goesWithOwner)) {
    const owner = inventory.ownerOf(resource);
    if (owner && doomed.delete(owner.id))
      kept.push({ resource: owner, why: `it is needed by ${label(resource)}` });
  }
  rescue(resourcesOf(kept), kept, 'it is needed by');
  rescue([...resourcesOf(stuck), ...others], stuck, 'is held by');
  // A holder or user that no listing showed may be anybody's.
  for (const resource of doomed.values()) {
    const { heldBy = [], neededBy = [], members = [] } = resource;
    const unseen = [...heldBy, ...neededBy, ...members].find(
      (id) => !inventory.knows(id) && rules.couldHide?.(id),
    );
    if (unseen && doomed.delete(resource.id)) stuck.push({ resource, why: `is held by ${unseen}` });
    // IAM lets a provider go while its cluster lives.
    const isInDoubt =
      resource.servesRegion !== undefined &&
      resource.kind === 'oidc-provider' &&
      rules.couldHide?.('arn:aws:eks:::cluster/');
    if (isInDoubt && doomed.delete(resource.id))
      stuck.push({ resource, why: 'may be used by an EKS cluster, and those could not be listed' });
  }
  rescue(resourcesOf(stuck), stuck, 'is held by');

  const retaggings = [
    ...stampings(inventory, doomed, selection, rules),
    ...unmarkings(inventory, selection, rules),
  ];
  return { inventory, selection, doomed: [...doomed.values()], retaggings, stuck, kept, spared };
}

export const isLeaving = (inventory: Inventory, resource: Resource): boolean =>
  resource.state === 'deleting' ||
  (resource.goesWithOwner === true && inventory.ownerOf(resource)?.state === 'deleting');

/** Other people's resources that hold or need something of ours. Owners come before their interfaces, to be the ones named. */
function othersInTheWay(
  inventory: Inventory,
  doomed: Map<string, Resource>,
  selection: Selection,
  { volumesWillDetach }: FateRules,
): Resource[] {
  const holders = [...doomed.values()]
    .filter(({ kind }) => !(volumesWillDetach && kind === 'volume'))
    .flatMap((resource) => [
      ...inventory.holdersOf(resource),
      ...inventory.find([...(resource.neededBy ?? []), ...(resource.members ?? [])]),
    ]);
  // IAM lets a provider go while its cluster lives.
  const issuers = inventory.live.filter(
    (one) => isEksCluster(one) && one.needs?.some((id) => doomed.has(id)),
  );
  const ours = new Set([...doomed.values()].flatMap(selection.ownersOf));
  // Terminating an instance would destroy a volume of theirs that is set to go with it.
  const theirVolumes = inventory.live.filter(
    (volume) =>
      volume.kind === 'volume' &&
      volume.needs?.some((id) => doomed.has(id)) &&
      (sharersOf(volume.tags).length > 0 || selection.ownersOf(volume).some((owner) => !ours.has(owner))),
  );
  return unique([
    ...holders.map((holder) => inventory.ownerOf(holder) ?? holder),
    ...holders,
    ...theirVolumes,
    ...issuers,
  ])
    .filter((resource) => !doomed.has(resource.id) && !resource.builtIn && !isLeaving(inventory, resource))
    .sort((a, b) => Number(a.partOf !== undefined) - Number(b.partOf !== undefined));
}

/** Everything that the roots depend on, however indirectly, each with the first root that reaches it. */
function dependenciesOfAll(inventory: Inventory, roots: Resource[]): Map<Resource, Resource> {
  const reached = new Map<Resource, Resource>();
  for (const root of roots) {
    const queue = inventory.dependenciesOf(root);
    for (const resource of queue) {
      if (reached.has(resource)) continue;
      reached.set(resource, root);
      queue.push(...inventory.dependenciesOf(resource));
    }
  }
  return reached;
}

/**
 * What only a link shows to be ours is tagged before that link is cut: an attachment, or the EKS cluster that
 * joins two names. So is what has no age of its own, when its cluster's age is what selects it.
 */
function stampings(
  inventory: Inventory,
  doomed: Map<string, Resource>,
  selection: Selection,
  rules: FateRules,
): Retagging[] {
  return present(
    [...doomed.values()].map((resource) => {
      const verdict = selection.verdicts.get(resource.id);
      const isMade = inventory.makersOf(resource).length > 0;
      if (verdict?.fate !== 'selected' || !kindOf(resource)?.tagging || resource.managed || isMade)
        return undefined;
      const isLinked = verdict.isByAlias === true || ['volume', 'internet-gateway'].includes(resource.kind);
      const origin = isLinked ? verdict.through : undefined;
      const [newest] = present(selection.ownersOf(resource).map((owner) => rules.newest?.get(owner)));
      const isLast =
        resource.createdAt === undefined && !inventory.vpcsOf(resource).some(({ id }) => doomed.has(id));
      const stamp = retagging('stamp', resource, {
        ...(origin && stampFor(resource, origin, rules.scope, selection)),
        ...(newest && isLast && !(TAG.newest in resource.tags) && { [TAG.newest]: formatTime(newest) }),
      });
      return stamp && { ...stamp, origin };
    }),
  );
}

function unmarkings(inventory: Inventory, selection: Selection, rules: Rules): Retagging[] {
  const isSelected = ({ id }: Resource): boolean => selection.verdicts.get(id)?.fate === 'selected';
  return present(
    inventory.live
      // Inside a selected VPC, a resource that lost its `shared` tag would be selected next time.
      .filter((resource) => !isSelected(resource) && !inventory.vpcsOf(resource).some(isSelected))
      .map((resource) => retagging('unmark', resource, borrowersTags(resource, rules, selection))),
  );
}

function retagging(action: Retagging['action'], resource: Resource, tags: Tags): Retagging | undefined {
  if (Object.keys(tags).length === 0) return undefined;
  return { action, resource, tags };
}

/** The parts of a cluster that have to stay, but that its own controllers would take down with it. */
export const stuckInfrastructure = ({ stuck, selection }: Fates, cluster: string): Staying[] =>
  stuck.filter(
    ({ resource }) =>
      ![UNSUPPORTED, 'volume', 'snapshot', 'dns-records'].includes(resource.kind) &&
      [...selection.ownersOf(resource), ...ownersOf(resource.tags)].includes(cluster),
  );
