import type { Rule, Rules } from './rule.js';
import { nodesAt, textAt, xmlReply, type Xml } from './wire.js';

type Added = [string, string][];

/** A protocol such as IP-in-IP has no ports, and moto fails without them. */
const portsFor = (params: URLSearchParams, permission: string): Added =>
  /^\d+$/.test(params.get(`${permission}.IpProtocol`) ?? '') && !params.has(`${permission}.FromPort`)
    ? ['FromPort', 'ToPort'].map((port) => [`${permission}.${port}`, '-1'])
    : [];

/** AWS revokes a rule whatever its description, where moto has to be told that. */
function descriptionsFor(params: URLSearchParams, permission: string, existing: Xml[]): Added {
  const given = (name: string): string => params.get(`${permission}.${name}`) ?? '-1';
  const sources = existing
    .filter((rule) =>
      ['ipProtocol', 'fromPort', 'toPort'].every(
        (name) => (textAt(rule, name) ?? '-1') === given(name.replace(/./, (first) => first.toUpperCase())),
      ),
    )
    .flatMap((rule) => nodesAt(rule, 'groups'));
  return [...params].flatMap(([key, id]): Added => {
    const isSource = key.startsWith(`${permission}.Groups.`) && key.endsWith('.GroupId');
    const description = textAt(
      sources.find(({ groupId }) => isSource && groupId === id),
      'description',
    );
    return description ? [[key.replace(/GroupId$/, 'Description'), description]] : [];
  });
}

/** `revokedFrom` is the list of the group's that a revocation is about. */
const completing =
  (revokedFrom?: string): Rule =>
  async ({ region, call: { action, params }, param, forward }) => {
    const existing = revokedFrom ? nodesAt(region.get(param('GroupId')), revokedFrom) : [];
    const added = [...params.keys()]
      .flatMap((key) => /^(IpPermissions\.\d+)\.IpProtocol$/.exec(key)?.[1] ?? [])
      .flatMap((one) => [...portsFor(params, one), ...descriptionsFor(params, one, existing)]);
    if (added.length === 0) return forward();
    await region.write(action, Object.fromEntries([...params, ...added]));
    return xmlReply(`${action}Response`, { return: 'true' });
  };

/** The rules of security groups. */
export const permissionRules: Rules = {
  AuthorizeSecurityGroupIngress: completing(),
  AuthorizeSecurityGroupEgress: completing(),
  RevokeSecurityGroupIngress: completing('ipPermissions'),
  RevokeSecurityGroupEgress: completing('ipPermissionsEgress'),
};
