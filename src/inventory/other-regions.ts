import { DescribeRegionsCommand } from '@aws-sdk/client-ec2';
import type { Aws } from '../aws/client.js';
import { AwsError } from '../aws/errors.js';
import { present, summarise } from '../base/lists.js';
import { shortfallsOf } from './gaps.js';
import { eksClusterNames } from './kinds/eks/cluster.js';
import type { Elsewhere, ToClear } from './namesakes.js';
import { RegionLister } from './region-lister.js';
import { isLive, type Resource } from './resource.js';
import { Scanner, type RegionScan, type Target } from './scanner.js';
import type { Selector } from './selector.js';
import { taggedIds } from './tag-index.js';
import { listUsers } from './users.js';
import { isStoredData } from './verdicts.js';

export const OTHER_REGIONS_ACTIONS = ['ec2:DescribeRegions'];

export interface OtherRegions {
  /** Those in which the selector reaches something that would go. */
  found: string[];
  asked: string[];
  /** Why some, or all, could not be asked. */
  refusal?: string;
}

/** The regions that were `searched`, and a way into the others. */
export interface Around {
  aws: Aws;
  searched: string[];
  connect: (region: string) => Aws;
}

export async function enabledRegions(aws: Aws): Promise<string[]> {
  const { Regions = [] } = await aws.ec2(new DescribeRegionsCommand({}));
  return present(Regions.map(({ RegionName }) => RegionName)).sort();
}

// An organisation may forbid a region, which then answers as if the credentials were bad.
function orError(error: unknown): AwsError {
  if (error instanceof AwsError) return error;
  throw error;
}

interface Answers {
  scans: RegionScan[];
  /** What may use one of the global resources. */
  users: Resource[];
  asked: string[];
  /** By region, or under '' if the regions are not known. */
  errors: Map<string, AwsError>;
}

/** Scans each other region that has a trace of a target, or any EKS cluster. Asks all of them for users of `globals`. */
async function scanOthers(
  { aws, searched, connect }: Around,
  targets: Target[],
  globals: Resource[] = [],
): Promise<Answers> {
  const enabled = await enabledRegions(aws).catch(orError);
  if (enabled instanceof AwsError)
    return { scans: [], users: [], asked: [], errors: new Map([['', enabled]]) };

  const answers: Answers = { scans: [], users: [], asked: [], errors: new Map() };
  const look = async (there: Aws, target: Target): Promise<void> => {
    const [ids, clusters] = await Promise.all([
      taggedIds(there, target.selector),
      eksClusterNames(there).catch(orError),
    ]);
    // The first release's policy does not allow EKS. Its clusters show in EC2 too.
    if (clusters instanceof AwsError && clusters.trouble !== 'denied') throw clusters;
    if (ids.length === 0 && (clusters instanceof AwsError || clusters.length === 0)) return;
    // The index also shows what is gone, kept, or another repository's.
    const { regions, failures } = await new Scanner([there], { ...target, isRegionalOnly: true }).scan({
      isInterim: true,
    });
    answers.scans.push(...regions);
    if (failures[0]) throw failures[0];
  };
  const lookForUsers = async (there: Aws): Promise<void> => {
    if (globals.length === 0) return;
    const lister = new RegionLister(there, 'regional', [there.region]);
    await listUsers(lister, globals);
    answers.users.push(...lister.resources([]).filter(isLive));
    const [failure] = shortfallsOf([lister.listing], []).failures;
    if (failure) throw failure;
  };
  const names = enabled.filter((name) => !searched.includes(name));
  await Promise.all(
    names.map(async (name) => {
      const there = connect(name);
      // Each is awaited, since what one finds counts although another fails.
      const looks = [...targets.map((target) => look(there, target)), lookForUsers(there)];
      const [error] = present(await Promise.all(looks.map((one) => one.then(() => undefined, orError))));
      if (error) answers.errors.set(name, error);
    }),
  );
  return { ...answers, asked: names.filter((name) => !answers.errors.has(name)) };
}

function refusalIn(errors: Map<string, AwsError>): string | undefined {
  const unlisted = errors.get('');
  if (unlisted) return `${unlisted.action} gave ${unlisted.code}`;
  return errors.size > 0 ? `${summarise([...errors.keys()].sort(), 20)} could not be asked` : undefined;
}

/** Looks for the selector's resources in the enabled regions that were not searched, in case the wrong one was given. */
export async function askOtherRegions(around: Around, target: Target): Promise<OtherRegions> {
  const { scans, asked, errors } = await scanOthers(around, [target]);
  const found = scans.filter(({ doomed, stuck }) => doomed.length + stuck.length > 0);
  return { found: found.map(({ aws }) => aws.region).sort(), asked, refusal: refusalIn(errors) };
}

/** Looks there for living clusters of these names, and for what uses a global resource. */
export async function findNamesakes(
  around: Around,
  { names, resources }: ToClear,
  selector: Selector,
): Promise<Elsewhere> {
  const selectors = present<Selector>([
    names.length > 0 && { by: 'clusters', names },
    selector.by === 'tags' && selector,
  ]);
  const { scans, users, errors } = await scanOthers(
    around,
    selectors.map((one) => ({ selector: one })),
    resources,
  );
  const elsewhere: Elsewhere = { owners: new Map(), users: new Map() };
  for (const user of [...users, ...scans.flatMap(({ inventory }) => inventory.live)]) {
    const { id, region = '', holds = [], needs = [], members = [] } = user;
    for (const used of [...holds, ...needs, ...members]) elsewhere.users.set(used, `${id} in ${region}`);
  }
  for (const { aws, inventory, selection } of scans)
    for (const resource of inventory.live.filter((one) => !isStoredData(one)))
      for (const name of selection.ownersOf(resource).flatMap(selection.namesOf))
        elsewhere.owners.set(name, aws.region);
  // Nobody has a cluster in a region that the organisation forbids.
  const unknown = [...errors].filter(
    ([region, { message }]) => !region || !message.includes('service control policy'),
  );
  return { ...elsewhere, doubt: refusalIn(new Map(unknown)) };
}
