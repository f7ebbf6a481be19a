import type { Rules } from './rule.js';
import type { GatewaySettings } from './settings.js';
import { ApiError, jsonReply } from './wire.js';

const QUOTAS: Partial<Record<string, keyof GatewaySettings['quotas']>> = {
  'ec2 L-0263D0A3': 'addresses',
  'ec2 L-1216C47A': 'vcpus',
  'vpc L-F678F1CE': 'vpcs',
  'vpc L-FE5A380F': 'natGatewaysPerZone',
  'elasticloadbalancing L-E9E9831D': 'classicLoadBalancers',
};

/** Service Quotas tells the limits that the gateway enforces, and that of vCPUs, which it does not. */
export const quotaRules: Rules = {
  GetServiceQuota({ region, call }) {
    const { ServiceCode, QuotaCode } = JSON.parse(call.body) as { ServiceCode: string; QuotaCode: string };
    const name = QUOTAS[`${ServiceCode} ${QuotaCode}`];
    if (!name)
      throw new ApiError(
        'NoSuchResourceException',
        'The request failed because the specified quota does not exist.',
      );
    return jsonReply({ Quota: { ServiceCode, QuotaCode, Value: region.settings.quotas[name] } });
  },
};
