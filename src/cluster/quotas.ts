import { DescribeAvailabilityZonesCommand, DescribeSubnetsCommand } from '@aws-sdk/client-ec2';
import { GetAWSDefaultServiceQuotaCommand, GetServiceQuotaCommand } from '@aws-sdk/client-service-quotas';
import { confirmAccount } from '../aws/account.js';
import { allPages, type Aws } from '../aws/client.js';
import { AwsError, recoverable } from '../aws/errors.js';
import { SECOND } from '../base/duration.js';
import { indexBy, present, summarise } from '../base/lists.js';
import { pending, waitFor } from '../base/wait.js';
import { claimIn } from '../inventory/claims.js';
import { address } from '../inventory/kinds/ec2/address.js';
import { classicLoadBalancer } from '../inventory/kinds/elb/classic-load-balancer.js';
import { natGateway } from '../inventory/kinds/ec2/nat-gateway.js';
import { vpc } from '../inventory/kinds/ec2/vpc.js';
import { isLive, type Resource } from '../inventory/resource.js';
import { parseClusterName } from '../identity/names.js';
import { TAG } from '../identity/tags.js';
import type { Step } from '../report/events.js';

export const QUOTA_ACTIONS = [
  'servicequotas:GetServiceQuota',
  'servicequotas:GetAWSDefaultServiceQuota',
  'ec2:DescribeAvailabilityZones',
];

interface Quota {
  what: string;
  ServiceCode: string;
  QuotaCode: string;
  /** How many a cluster takes. Of load balancers, that is its API's and the probe's. */
  needs: (network: { zones: number; natGateways: number }) => number;
  used: (aws: Aws) => Promise<Resource[]>;
}

const QUOTAS: Quota[] = [
  {
    what: 'Elastic IPs',
    ServiceCode: 'ec2',
    QuotaCode: 'L-0263D0A3',
    needs: ({ natGateways }) => natGateways,
    // Addresses from a pool that the account brought do not count.
    used: async (aws) =>
      (await address.list(aws)).filter(({ managed, details }) => !managed && details?.pool === 'amazon'),
  },
  {
    what: 'VPCs',
    ServiceCode: 'vpc',
    QuotaCode: 'L-F678F1CE',
    needs: ({ zones }) => Math.min(zones, 1),
    // VPCs that another account shares with this one use up that account's quota.
    used: async (aws) => vpc.list(aws, { Name: 'owner-id', Values: [await confirmAccount(aws, undefined)] }),
  },
  {
    what: 'NAT gateways in the zone',
    ServiceCode: 'vpc',
    QuotaCode: 'L-FE5A380F',
    needs: ({ natGateways }) => Math.min(natGateways, 1),
    used: natGatewaysInFirstZone,
  },
  {
    what: 'classic load balancers',
    ServiceCode: 'elasticloadbalancing',
    QuotaCode: 'L-E9E9831D',
    needs: () => 2,
    used: (aws) => classicLoadBalancer.list(aws),
  },
];

const LOOK_EVERY = 10 * SECOND;

/** Waits until the region has room for a cluster whose own network spans `zones`, which is 0 if it borrows one. A quota that cannot be read is a warning. */
export async function awaitHeadroom(
  aws: Aws,
  zones: number,
  waitMs: number,
  step: Step,
  natGateways = zones,
): Promise<void> {
  let quotas = QUOTAS.filter(({ needs }) => needs({ zones, natGateways }) > 0);
  const shortageOf = async (quota: Quota): Promise<string | undefined> => {
    const read = await Promise.all([limitOf(aws, quota), quota.used(aws)]).catch(recoverable);
    if (read instanceof AwsError) {
      step.warn(`The quota of ${quota.what} was not checked: ${read.message}`);
      quotas = quotas.filter((other) => other !== quota);
      return undefined;
    }
    const [limit, used] = [read[0], read[1].filter(isLive)];
    const needed = quota.needs({ zones, natGateways });
    return used.length + needed > limit
      ? `${used.length} of ${limit} ${quota.what} are in use and this needs ${needed}${holdersOf(used)}`
      : undefined;
  };

  const deadline = Date.now() + waitMs;
  const check = async (): Promise<unknown> => {
    const shortages = present(await Promise.all(quotas.map(shortageOf))).join('; ');
    if (shortages === '') return true;
    if (Date.now() < deadline) return pending(shortages);
    throw new Error(
      `There is no room in ${aws.region}: ${shortages}. Free what has ended with: cluster-e2e cleanup --region ${aws.region} --abandoned ` +
        '(or --run-id for one run).',
    );
  };
  await waitFor('quota', check, step, { intervalMs: Math.min(LOOK_EVERY, waitMs / 10) });
}

/** ", held by run 101 (2), run 102 (1)" */
function holdersOf(used: Resource[]): string {
  const byRun = indexBy(used, ({ tags }) =>
    present([tags[TAG.run] ?? parseClusterName(claimIn(tags).owners[0] ?? '')?.runId]),
  );
  const runs = [...byRun]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([id, held]) => `run ${id} (${held.length})`);
  return runs.length === 0 ? ', none of them by a run of cluster-e2e' : `, held by ${summarise(runs, 10)}`;
}

async function limitOf(aws: Aws, { ServiceCode, QuotaCode }: Quota): Promise<number> {
  // An account that has never changed a quota may have only the default one.
  const { Quota: quota } = await aws
    .quotas(new GetServiceQuotaCommand({ ServiceCode, QuotaCode }))
    .catch((error: unknown) => {
      if (!(error instanceof AwsError && error.code === 'NoSuchResourceException')) throw error;
      return aws.quotas(new GetAWSDefaultServiceQuotaCommand({ ServiceCode, QuotaCode }));
    });
  if (quota?.Value === undefined)
    throw new AwsError('servicequotas:GetServiceQuota', 'NoValue', 'the answer has no value');
  return quota.Value;
}

/** With a limit of one zone, the AWS provider takes the first by name. */
async function natGatewaysInFirstZone(aws: Aws): Promise<Resource[]> {
  const { AvailabilityZones = [] } = await aws.ec2(new DescribeAvailabilityZonesCommand({}));
  const zones = AvailabilityZones.filter(
    ({ ZoneType = 'availability-zone' }) => ZoneType === 'availability-zone',
  );
  const Filters = [
    {
      Name: 'availability-zone',
      Values: present(zones.map(({ ZoneName }) => ZoneName))
        .sort()
        .slice(0, 1),
    },
  ];
  const subnets = await allPages(async (NextToken) => {
    const answer = await aws.ec2(new DescribeSubnetsCommand({ Filters, NextToken, MaxResults: 1000 }));
    return [answer.Subnets?.map(({ SubnetId }) => SubnetId), answer.NextToken];
  });
  return (await natGateway.list(aws)).filter(({ holds = [] }) => holds.some((id) => subnets.includes(id)));
}
