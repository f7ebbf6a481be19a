import type { Aws } from '../../../aws/client.js';
import { messageOf } from '../../../base/errors.js';
import type { Intention } from '../../../cluster/provisioner.js';
import { parseClusterName } from '../../../identity/names.js';
import { CLAIM_NAME_TAG, CLAIM_NAMESPACE_TAG } from '../../../identity/tags.js';
import { stuckInfrastructure } from '../../../inventory/fates.js';
import { vpc } from '../../../inventory/kinds/ec2/vpc.js';
import { MAY_BE_NAMESAKE, reachOf } from '../../../inventory/object-reach.js';
import type { Resource } from '../../../inventory/resource.js';
import type { Scan } from '../../../inventory/scanner.js';
import type { ManagedCluster } from './cluster-objects.js';
import type { EksProof } from './eks-proof.js';

export type Doubt = NonNullable<Intention['doubt']>;

export interface Choice extends Pick<Intention, 'action' | 'doubt'> {
  entry: ManagedCluster;
}

/** What the objects themselves say against a cluster's being in this account. A management cluster may serve any account or cloud. */
export function elsewhere(
  { cluster, account: recorded, identity }: ManagedCluster,
  account: string,
): Doubt | undefined {
  const kind = cluster?.spec?.infrastructureRef?.kind;
  if (recorded !== undefined && recorded !== account) return { why: `it is in account ${recorded}` };
  if (kind !== undefined && !kind.startsWith('AWS')) return { why: `its infrastructure is ${kind}` };
  if (identity?.kind !== 'role' || identity.account === account) return undefined;
  return identity.account === undefined
    ? { why: 'the role that it acts as could not be read', isUnknown: true }
    : { why: `it acts as a role of account ${identity.account}`, isUnknown: recorded !== undefined };
}

/** Whether its VPC shows that a cluster is not in this account. Undefined: it is there. */
export async function vpcDoubt({ vpcId }: ManagedCluster, aws: Aws | undefined): Promise<Doubt | undefined> {
  if (vpcId === undefined || !aws)
    return { why: 'it names no VPC to show which account it is in', isUnknown: true };
  try {
    const [found] = await vpc.list(aws, { Name: 'vpc-id', Values: [vpcId] });
    return found ? undefined : { why: `its VPC ${vpcId} is not in this account` };
  } catch (error) {
    return { why: `its VPC could not be looked up: ${messageOf(error)}`, isUnknown: true };
  }
}

export interface Setting {
  scan: Scan;
  account: string;
  repository: string | undefined;
  vpcDoubtOf: (entry: ManagedCluster) => Promise<Doubt | undefined>;
  eksProofOf: (entry: ManagedCluster) => Promise<EksProof>;
}

/** Decides what happens to the clusters that the scope reaches in a management cluster. */
export function chooseAmong(entries: ManagedCluster[], setting: Setting): Promise<Choice[]> {
  const choose = async (entry: ManagedCluster, isCertain: boolean): Promise<Choice> => {
    const doubt =
      elsewhere(entry, setting.account) ?? (isCertain ? await unproven(entry, setting) : MAY_BE_NAMESAKE);
    return doubt ? { entry, action: 'leave', doubt } : choiceFor(entry, setting.scan);
  };
  return Promise.all(
    entries.flatMap((entry) => {
      const reach = reachOf({ ...entry, alias: entry.eks?.name }, setting.scan, setting.repository);
      return reach === 'no' ? [] : choose(entry, reach === 'yes');
    }),
  );
}

/** Deleting a cluster has its controllers act with their own rights, so it has to be shown to be in this account. */
async function unproven(
  entry: ManagedCluster,
  { scan, vpcDoubtOf, eksProofOf }: Setting,
): Promise<Doubt | undefined> {
  const { name, namespace, cluster, claims, account, vpcId = '', identity, groupIds = [], eks } = entry;
  if (parseClusterName(name) && eks?.name && !eks.name.includes(name))
    return {
      why: `its EKS cluster ${eks.name} is not named after it, and may be another's`,
      isUnknown: true,
    };
  // A run's id is in one cluster's name only, but anybody may use a tag or a name like `dev`.
  if (account !== undefined || (scan.scope.by !== 'tags' && parseClusterName(name))) return undefined;
  const proof = await eksProofOf(entry);
  if (proof.isHere ?? proof.doubt) return proof.doubt;
  const own = resourcesOf(name, scan, 'live');
  if (!cluster) {
    const isOfClaim = ({ tags }: Resource): boolean =>
      tags[CLAIM_NAMESPACE_TAG] === namespace &&
      claims.some(({ metadata }) => metadata.name === tags[CLAIM_NAME_TAG]);
    return own.some(isOfClaim) ? undefined : { why: 'AWS has nothing of it in this account' };
  }
  const isInItsVpc = ({ id, vpcIds = [] }: Resource): boolean => id === vpcId || vpcIds.includes(vpcId);
  // Keys say nothing of their account, but a security group is in one only.
  const isShown =
    identity?.kind === 'keys' ? own.some(({ id }) => groupIds.includes(id)) : own.some(isInItsVpc);
  const why = `nothing of it is listed here, and its VPC ${vpcId} may be shared with another account`;
  return (await vpcDoubtOf(entry)) ?? (isShown ? undefined : { why, isUnknown: true });
}

function choiceFor(entry: ManagedCluster, scan: Scan): Choice {
  // The sweep deletes only what it has seen, but the controllers would take everything.
  if (scan.failures.length > 0) {
    const doubt = { why: 'a listing that failed could hide a keep tag', isUnknown: true };
    return { entry, action: resourcesOf(entry.name, scan, 'doomed').length > 0 ? 'pause' : 'leave', doubt };
  }
  const mustStay = scan.regions.some((region) => stuckInfrastructure(region, entry.name).length > 0);
  return { entry, action: mustStay ? 'pause' : 'delete' };
}

const resourcesOf = (name: string, { regions }: Scan, which: 'live' | 'doomed'): Resource[] =>
  regions.flatMap(({ inventory, doomed, selection }) =>
    (which === 'live' ? inventory.live : doomed).filter((resource) =>
      selection.ownersOf(resource).includes(name),
    ),
  );
