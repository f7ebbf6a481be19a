import { isArn, typedName } from '../../aws/arns.js';
import type { Kind, Resource } from '../resource.js';
import { address } from './ec2/address.js';
import { autoScalingGroup } from './auto-scaling/group.js';
import { bootstrapSecret } from './secrets-manager/bootstrap-secret.js';
import { kubeconfigSecret } from './secrets-manager/kubeconfig-secret.js';
import { classicLoadBalancer } from './elb/classic-load-balancer.js';
import { dhcpOptions } from './ec2/dhcp-options.js';
import { egressOnlyGateway } from './ec2/egress-only-gateway.js';
import { instance } from './ec2/instance.js';
import { internetGateway } from './ec2/internet-gateway.js';
import { launchTemplate } from './ec2/launch-template.js';
import { loadBalancer } from './elb/load-balancer.js';
import { natGateway } from './ec2/nat-gateway.js';
import { networkAcl } from './ec2/network-acl.js';
import { networkInterface } from './ec2/network-interface.js';
import { routeTable } from './ec2/route-table.js';
import { securityGroup } from './ec2/security-group.js';
import { snapshot } from './ec2/snapshot.js';
import { spotRequest } from './ec2/spot-request.js';
import { subnet } from './ec2/subnet.js';
import { targetGroup } from './elb/target-group.js';
import { volume } from './ec2/volume.js';
import { vpcEndpoint } from './ec2/vpc-endpoint.js';
import { vpcPeering } from './ec2/vpc-peering.js';
import { vpc } from './ec2/vpc.js';
import { stackOf } from './cloudformation/stack.js';
import { endpointService } from './ec2/endpoint-service.js';
import { keyPair } from './ec2/key-pair.js';
import { repository } from './ecr/repository.js';
import { fileSystem } from './efs/file-system.js';
import { eksCluster } from './eks/cluster.js';
import { fargateProfile } from './eks/fargate-profile.js';
import { nodeGroup } from './eks/node-group.js';
import { rule } from './events/rule.js';
import { instanceProfile } from './iam/instance-profile.js';
import { oidcProvider } from './iam/oidc-provider.js';
import { policy } from './iam/policy.js';
import { role } from './iam/role.js';
import { key } from './kms/key.js';
import { logGroup } from './logs/log-group.js';
import { records } from './route53/records.js';
import { zone } from './route53/zone.js';
import { bucket } from './s3/bucket.js';
import { queue } from './sqs/queue.js';

/** Plans are shown in this order. The order of deletion comes from the resources' own relations. */
export const KINDS: Kind[] = [
  stackOf(() => KINDS),
  nodeGroup,
  fargateProfile,
  eksCluster,
  autoScalingGroup,
  spotRequest,
  instance,
  endpointService,
  classicLoadBalancer,
  loadBalancer,
  natGateway,
  vpcEndpoint,
  targetGroup,
  launchTemplate,
  bootstrapSecret,
  kubeconfigSecret,
  volume,
  snapshot,
  networkInterface,
  address,
  vpcPeering,
  routeTable,
  securityGroup,
  subnet,
  networkAcl,
  internetGateway,
  egressOnlyGateway,
  vpc,
  dhcpOptions,
  keyPair,
  fileSystem,
  logGroup,
  queue,
  rule,
  repository,
  key,
  instanceProfile,
  role,
  policy,
  oidcProvider,
  bucket,
  records,
  zone,
];

const BY_NAME = new Map(KINDS.map((kind) => [kind.name, kind]));

/** Undefined for what is known by its tags alone. */
export const kindOf = ({ kind }: Resource): Kind | undefined => BY_NAME.get(kind);

export const isGlobal = (resource: Resource): boolean =>
  (kindOf(resource) ?? kindOfId(resource.id))?.scope === 'global';

export function kindNamed(name: string): Kind {
  const kind = BY_NAME.get(name);
  if (!kind) throw new Error(`There is no kind named ${name}.`);
  return kind;
}

/** The kind that can look this id up, if there is one. */
export function kindOfId(id: string): Kind | undefined {
  if (isArn(id)) {
    const name = typedName(id);
    return KINDS.find((kind) => 'read' in kind && name.startsWith(kind.arnTypes[0] ?? ''));
  }
  const prefix = /^([a-z-]+)-[0-9a-f]+$/.exec(id)?.[1];
  return prefix === undefined ? undefined : KINDS.find(({ lookups }) => lookups?.idPrefix === prefix);
}
