import type { VPCRegion } from '@aws-sdk/client-route-53';
import { lastPartOf } from '../../../aws/arns.js';
import type { Aws } from '../../../aws/client.js';
import { meaning, unlessGone } from '../../../aws/errors.js';
import { route53 } from '../../../aws/services.js';
import { isVpc } from '../../../ownership/resource.js';
import type { Found, Kind } from '../../kind.js';
import { isPrivateZone } from './zone.js';

type Details = { zoneId: string };

/** Route 53 refuses to remove a zone's last association, so that one is left out. */
async function associationsOf(
  aws: Aws,
  VPCId: string,
  zones: Map<string, string | undefined>,
): Promise<Found<Details>[]> {
  const input = { VPCId, VPCRegion: aws.region as VPCRegion };
  const all = await route53.all(aws, 'ListHostedZonesByVPC', input, (page) => page.HostedZoneSummaries);
  const own = all.map(({ HostedZoneId = '' }) => lastPartOf(HostedZoneId)).filter((id) => zones.has(id));
  const found = await Promise.all(
    own.map(async (zoneId) => {
      const { VPCs = [] } = (await unlessGone(route53(aws, 'GetHostedZone', { Id: zoneId }))) ?? {};
      const association = { id: `${zoneId}/${VPCId}`, tags: {}, note: zones.get(zoneId), vpcIds: [VPCId] };
      return VPCs.length > 1 ? [{ ...association, isExamined: true, details: { zoneId } }] : [];
    }),
  );
  return found.flat();
}

/** A private zone goes on listing a VPC that has been deleted, and can list only 300. */
export const zoneAssociation: Kind<Details> = {
  name: 'zone-association',
  scope: 'regional',
  arnType: 'route53:association/',
  traits: { servesVpc: true },
  actions: [
    'route53:ListHostedZonesByVPC',
    'route53:GetHostedZone',
    'route53:DisassociateVPCFromHostedZone',
    'ec2:DescribeVpcs',
  ],
  limits: { actions: ['route53:DisassociateVPCFromHostedZone'], ofAnybody: ['route53:::hostedzone/*'] },

  async listNear(aws, { near, all, exclude }) {
    // An association that stayed in the snapshot would hold its VPC.
    if (exclude.includes(zoneAssociation.name)) return [];
    const own = all.filter(
      (one) =>
        isPrivateZone(one) &&
        !one.protection &&
        ![one.id, lastPartOf(one.id), one.kind].some((name) => exclude.includes(name)),
    );
    const zones = new Map(own.map(({ id, note }) => [lastPartOf(id), note]));
    const vpcs = zones.size > 0 ? near.filter(isVpc) : [];
    return (await Promise.all(vpcs.map(({ id }) => associationsOf(aws, id, zones)))).flat();
  },

  // If it has become the last, the next snapshot leaves it out.
  remove: (aws, { details, vpcIds: [VPCId] = [] }) =>
    route53(aws, 'DisassociateVPCFromHostedZone', {
      HostedZoneId: details?.zoneId,
      VPC: { VPCId, VPCRegion: aws.region as VPCRegion },
    }).catch(meaning('blocked', /LastVPCAssociation/)),
};
