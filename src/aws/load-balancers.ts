import * as classic from '@aws-sdk/client-elastic-load-balancing';
import * as v2 from '@aws-sdk/client-elastic-load-balancing-v2';
import { allPages, type Aws } from './client.js';

const PageSize = 400;

export function classicLoadBalancers(aws: Aws): Promise<classic.LoadBalancerDescription[]> {
  return allPages(async (Marker) => {
    const answer = await aws.elb(new classic.DescribeLoadBalancersCommand({ Marker, PageSize }));
    return [answer.LoadBalancerDescriptions, answer.NextMarker];
  });
}

export function v2LoadBalancers(aws: Aws): Promise<v2.LoadBalancer[]> {
  return allPages(async (Marker) => {
    const answer = await aws.elbv2(new v2.DescribeLoadBalancersCommand({ Marker, PageSize }));
    return [answer.LoadBalancers, answer.NextMarker];
  });
}

export async function hasLoadBalancerAt(aws: Aws, hostname: string): Promise<boolean> {
  const balancers = await Promise.all([classicLoadBalancers(aws), v2LoadBalancers(aws)]);
  return balancers.flat().some(({ DNSName }) => DNSName?.toLowerCase() === hostname.toLowerCase());
}
