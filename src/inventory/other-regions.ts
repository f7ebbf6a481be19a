import { DescribeRegionsCommand } from '@aws-sdk/client-ec2';
import type { Aws } from '../aws/client.js';
import { AwsError } from '../aws/errors.js';
import { present } from '../base/lists.js';
import { Scanner, type Target } from './scanner.js';
import { taggedIds } from './tag-index.js';

export const OTHER_REGIONS_ACTIONS = ['ec2:DescribeRegions'];

export interface OtherRegions {
  /** Those in which the selector reaches something that would go. */
  found: string[];
  asked: string[];
  /** Why some, or all, could not be asked. */
  refusal?: string;
}

/** Looks for the selector's resources in the enabled regions that were not `searched`, in case the wrong one was given. */
export async function askOtherRegions(
  aws: Aws,
  searched: string[],
  connect: (region: string) => Aws,
  target: Target,
): Promise<OtherRegions> {
  // An organisation may forbid a region, which then answers as if the credentials were bad.
  const orError = (error: unknown): AwsError => {
    if (error instanceof AwsError) return error;
    throw error;
  };
  const enabled = await aws.ec2(new DescribeRegionsCommand({})).catch(orError);
  if (enabled instanceof AwsError)
    return { found: [], asked: [], refusal: `${enabled.action} gave ${enabled.code}` };

  const holds = async (there: Aws): Promise<boolean> => {
    if ((await taggedIds(there, target.selector)).length === 0) return false;
    // The index also shows what is gone, kept, or another repository's.
    const { regions, failures } = await new Scanner([there], { ...target, isRegionalOnly: true }).scan({
      isInterim: true,
    });
    const isThere = regions.some(({ doomed, stuck }) => doomed.length + stuck.length > 0);
    if (!isThere && failures[0]) throw failures[0];
    return isThere;
  };
  const names = present((enabled.Regions ?? []).map(({ RegionName }) => RegionName))
    .filter((name) => !searched.includes(name))
    .sort();
  const answers = await Promise.all(names.map((name) => holds(connect(name)).catch(orError)));
  const silent = names.filter((_, i) => answers[i] instanceof AwsError);
  return {
    found: names.filter((_, i) => answers[i] === true),
    asked: names.filter((name) => !silent.includes(name)),
    refusal: silent.length > 0 ? `${silent.join(', ')} could not be asked` : undefined,
  };
}
