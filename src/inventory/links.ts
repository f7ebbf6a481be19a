import { present } from '../base/lists.js';
import { CLAIM_NAME_TAG } from '../identity/tags.js';
import type { Claims } from './claims.js';
import type { Inventory } from './inventory.js';
import { isNodeGroupsProfile } from './kinds/iam/instance-profile.js';
import type { Resource } from './resource.js';
import type { Rules } from './rules.js';
import type { Verdicts } from './verdicts.js';

export interface Judging {
  inventory: Inventory;
  claims: Claims;
  owners: Verdicts;
  rules: Rules;
}

interface Link {
  /** What a resource with no owner of its own would share the fate of. */
  anchorsOf: (resource: Resource, judging: Judging) => Resource[];
  /** One anchor that goes is enough, where otherwise all have to. */
  isAny?: boolean;
}

const CSI_TAGS = ['ebs.csi.aws.com/cluster', 'CSIVolumeName', CLAIM_NAME_TAG];

/** The inferred claims. A later one can build on an earlier. */
export const LINKS: Link[] = [
  // What lies in a VPC. An interface follows its owner, and an owner that could not be listed may be anybody's.
  {
    anchorsOf: (resource, { inventory, rules }) =>
      inventory.ownerOf(resource) || hasUnseenOwner(resource, inventory, rules)
        ? []
        : inventory.vpcsOf(resource),
    // A peering cannot outlive either of its VPCs.
    isAny: true,
  },
  // The instances of an Auto Scaling group or a Spot request.
  {
    anchorsOf: (resource, { inventory }) =>
      resource.kind === 'instance'
        ? inventory.holdersOf(resource).filter((group) => inventory.instancesOf(group).includes(resource))
        : [],
  },
  // The Spot request of an instance, which could otherwise launch another.
  {
    anchorsOf: (resource, { inventory }) =>
      resource.kind === 'spot-request' ? inventory.instancesOf(resource) : [],
  },
  // An interface that goes with its owner, or would be left in a VPC that goes.
  {
    anchorsOf: (resource, { inventory }) => present([resource.goesWithOwner && inventory.ownerOf(resource)]),
  },
  {
    anchorsOf: (resource, { inventory }) =>
      present([inventory.ownerOf(resource)]).flatMap((owner) => [...inventory.vpcsOf(resource), owner]),
  },
  // One that AWS has yet to remove after its owner.
  {
    anchorsOf: (resource, { inventory, rules }) =>
      resource.managed &&
      resource.partOf &&
      !inventory.ownerOf(resource) &&
      !hasUnseenOwner(resource, inventory, rules)
        ? inventory.find(resource.holds)
        : [],
    isAny: true,
  },
  // A delegation to a zone, and the profile that EKS made for a role.
  {
    anchorsOf: (resource, { inventory }) =>
      resource.kind === 'dns-records' || isNodeGroupsProfile(resource) ? inventory.find(resource.holds) : [],
  },
  { anchorsOf: (resource, { inventory }) => inventory.servedBy(resource) },
  // A volume that a CSI driver made for an instance. An older one was brought from elsewhere, and an unknown age is
  // not "newer". On a node that a host owns too, the driver is the host's.
  {
    anchorsOf(resource, { inventory, claims, owners, rules }) {
      const isCsi = resource.kind === 'volume' && CSI_TAGS.some((key) => key in resource.tags);
      const instances = isCsi ? inventory.find(resource.heldBy) : [];
      // `tags` can select one node of a cluster whose other nodes will want the volume.
      const hasEnded = (owner: string): boolean =>
        rules.scope.by !== 'tags' || owners.of(owner).fate !== 'stays' || owners.isEmptied(owner);
      const isItsMaker = (instance: Resource): boolean =>
        (resource.createdAt ?? -Infinity) >= (instance.createdAt ?? Infinity) &&
        claims.of(instance).owners.every(hasEnded) &&
        claims.of(instance).hosts.every((host) => owners.of(host).fate === 'goes');
      return instances.every(isItsMaker) ? instances : [];
    },
  },
];

const hasUnseenOwner = ({ partOf }: Resource, inventory: Inventory, { couldHide }: Rules): boolean =>
  partOf !== undefined && !inventory.knows(partOf) && couldHide?.(partOf) === true;
