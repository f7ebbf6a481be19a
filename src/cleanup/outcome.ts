import { count, present, summarise, unique } from '../base/lists.js';
import { ownersOf } from '../identity/tags.js';
import { isGlobal, KINDS } from '../inventory/kinds/index.js';
import type { OtherRegions } from '../inventory/other-regions.js';
import type { Staying } from '../inventory/fates.js';
import { label, type Resource } from '../inventory/resource.js';
import type { RegionScan, Scan } from '../inventory/scanner.js';

export interface Item {
  region: string;
  kind: string;
  id: string;
  /** The id with words that help a person recognise it. */
  label: string;
  why?: string;
}

/** Shown the plan before anything is touched; false leaves everything as it is. */
export type Confirm = (planned: Item[], signal: AbortSignal) => Promise<boolean>;

/** What a verdict speaks for. */
export interface Coverage {
  regions: string[];
  services: string[];
  /** Other regions that were asked for the selector's EC2 resources, since it found nothing. */
  otherRegions: string[];
  /** What it says nothing of, each with the reason. */
  gaps: string[];
}

export interface CleanupResult {
  /** `clean` only when a fresh, complete listing found nothing left. `planned` is a dry run that saw everything. */
  result: 'clean' | 'planned' | 'incomplete';
  account: string;
  regions: string[];
  selector: string;
  covered: Coverage;
  deleted: Item[];
  /** What a dry run would delete. */
  planned: Item[];
  /** Selected and still there, each with what holds it. */
  remaining: Item[];
  kept: Item[];
  /** Reached by the selector, but shared, part of the default VPC, or another repository's. */
  spared: Item[];
  /** Why the result may be incomplete. */
  problems: string[];
}

/** By their prefixes in IAM. Any other service goes by its prefix. */
const SERVICES: Partial<Record<string, string>> = {
  ec2: 'EC2',
  elasticloadbalancing: 'Elastic Load Balancing',
  autoscaling: 'Auto Scaling',
  secretsmanager: 'Secrets Manager',
  eks: 'EKS',
  cloudformation: 'CloudFormation',
  iam: 'IAM',
  logs: 'CloudWatch Logs',
  s3: 'S3',
  route53: 'Route 53',
  sqs: 'SQS',
  events: 'EventBridge',
  elasticfilesystem: 'EFS',
  ecr: 'ECR',
  kms: 'KMS',
  tag: 'the services of the Tagging API',
};

export function coverageOf({ regions, failures, gaps }: Scan, others?: OtherRegions): Coverage {
  const failed = unique([...failures, ...gaps].map(({ action }) => action));
  // EC2 is covered although a policy does not allow one of its later kinds.
  const inEc2 = gaps.filter(({ action }) => action.startsWith('ec2:')).map(({ action }) => action);
  const partial = KINDS.flatMap(({ name, actions }) =>
    actions.filter((action) => inEc2.includes(action)).map((action) => `${name}s (needs ${action})`),
  );
  const prefixes = KINDS.flatMap(({ actions }) => actions).map((action) => action.replace(/:.*/, ''));
  const services = unique([...Object.keys(SERVICES), ...prefixes]).map((prefix) => ({
    name: SERVICES[prefix] ?? prefix,
    failure: failed
      .filter((action) => action.startsWith(`${prefix}:`) && !inEc2.includes(action))
      .sort()
      .join(', '),
  }));
  return {
    regions: regions.map(({ aws }) => aws.region),
    services: services.filter(({ failure }) => !failure).map(({ name }) => name),
    otherRegions: others?.asked ?? [],
    gaps: present([
      ...services.map(({ name, failure }) => failure && `${name} (needs ${failure})`),
      ...partial,
      others?.refusal && `other regions (${others.refusal})`,
    ]),
  };
}

/** "covered EC2, IAM in us-east-1; not covered: ..." */
export const describeCoverage = ({ regions, services, otherRegions, gaps }: Coverage): string =>
  present([
    `covered ${services.join(', ') || 'no service'} in ${regions.join(', ')}`,
    otherRegions.length > 0 && `also asked EC2 in ${count(otherRegions.length, 'other region')}`,
    gaps.length > 0 && `not covered: ${gaps.join(', ')}`,
  ]).join('; ');

const rankOf = ({ kind }: Resource): number => KINDS.findIndex(({ name }) => name === kind);

export function itemsOf(region: string, entries: (Resource | Staying)[]): Item[] {
  return entries
    .map((entry) => ('resource' in entry ? entry : { resource: entry, why: undefined }))
    .sort((a, b) => rankOf(a.resource) - rankOf(b.resource) || a.resource.id.localeCompare(b.resource.id))
    .map(({ resource, why }) => ({
      region: isGlobal(resource) ? 'global' : region,
      kind: resource.kind,
      id: resource.id,
      label: label(resource),
      why,
    }));
}

/** Every region reports the global resources. */
export const distinct = (items: Item[]): Item[] => [
  ...new Map(items.map((item) => [`${item.region} ${item.id}`, item])).values(),
];

/** "incomplete: 12 deleted, 2 remaining" */
function totalsOf({ result, planned, deleted, remaining, kept, spared }: CleanupResult): string {
  const totals = present([
    planned.length > 0 ? `${planned.length} to delete` : `${deleted.length} deleted`,
    `${remaining.length} remaining`,
    kept.length > 0 && `${kept.length} kept`,
    spared.length > 0 && `${spared.length} spared`,
  ]);
  return `${result === 'planned' ? 'dry run' : result}: ${totals.join(', ')}`;
}

export function verdictOf(result: CleanupResult): string {
  const reasons = summarise([...result.remaining.map(describeRemaining), ...result.problems], 3, '; ');
  return present([totalsOf(result), reasons, `It ${describeCoverage(result.covered)}`]).join('. ');
}

const describeItem = ({ kind, label, region }: Item): string => `${kind} ${label} (${region})`;

export function describeCleanup(result: CleanupResult): string[] {
  return [
    ...result.planned.map((item) => `would delete ${describeItem(item)}`),
    ...result.kept.map((item) => `kept ${describeItem(item)}: ${item.why ?? ''}`),
    ...result.spared.map((item) => `spared ${describeItem(item)}: ${item.why ?? ''}`),
    ...result.remaining.map((item) => `left in ${item.region}: ${describeRemaining(item)}`),
    ...result.problems.map((problem) => `unknown: ${problem}`),
    describeCoverage(result.covered),
    `cleanup of ${result.selector}: ${totalsOf(result)}`,
  ];
}

/** "subnet-1 is held by eni-2, RDSNetworkInterface" */
const describeRemaining = ({ id, why = '' }: Item): string => `${id} ${why}`;

/** Clusters that stay, and own either something that goes or the VPC that it lies in. */
export function survivingHosts({ regions, scope }: Scan): string[] {
  const hosts = regions.flatMap(({ doomed, inventory, selection }) => {
    const going = doomed.filter(({ kind }) => kind === 'vpc').flatMap(({ tags }) => ownersOf(tags));
    const vpcs = doomed.flatMap((resource) => inventory.vpcsOf(resource));
    return unique(
      [...vpcs, ...(scope.by === 'tags' ? [] : doomed)].flatMap(({ tags }) => ownersOf(tags)),
    ).filter((cluster) => !going.includes(cluster) && !selection.takesCluster(cluster));
  });
  return unique(hosts);
}

/** Addresses that something doomed uses, but that nothing shows to be ours. */
export function borrowedAddresses({ doomed, selection }: RegionScan): string[] {
  const held = doomed.flatMap(({ holds = [] }) => holds);
  return unique(held.filter((id) => id.startsWith('eipalloc-') && !selection.verdicts.has(id)));
}
