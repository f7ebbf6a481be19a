import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** What the stand-ins can be told to get wrong. */
export const FAULTS = {
  'no-instance-profile':
    '`RunInstances` is refused the instance profile. If it is on at the start, IAM lacks it too.',
  'no-cloud-controller': 'The cloud controller is never installed, so nodes keep the `uninitialized` taint.',
  'no-default-storage-class': 'The EBS driver comes without a default StorageClass.',
  'credentials-expired': 'AWS tells the AWS provider that its credentials have expired.',
  'access-denied': 'AWS denies the AWS provider `RunInstances`.',
  'quota-used-up': 'AWS has no Elastic IP left for the AWS provider.',
  'account-blocked': 'EC2 tells the AWS provider that the account is blocked.',
  'account-unverified': 'EC2 tells the AWS provider that the account is still being verified.',
  'no-load-balancers': 'The account may not make load balancers.',
  'free-plan': 'EC2 refuses the AWS provider every instance type, as on the free plan.',
  'type-not-in-zone': 'EC2 tells the AWS provider that the zone lacks the instance type.',
  'infrastructure-failed':
    'EC2 refuses the AWS provider its security groups, with an error that no signature knows.',
  'extra-control-plane-machine': 'A control plane gets one Machine more than its replicas.',
  'no-ami': 'The image lookup finds nothing.',
  'no-eks-role': 'IAM tells the AWS provider that no role exists.',
  'eks-version-unsupported': 'EKS refuses the AWS provider every Kubernetes version.',
  'eks-creation-failed': 'The AWS provider sees its node groups as `CREATE_FAILED`.',
  'ssl-health-check': "The API's load balancer checks health over SSL.",
  'workers-held-back': 'The `ControlPlaneIsStable` preflight check fails.',
  'machine-without-node': 'Nothing gives new nodes their provider id.',
  'cloud-controller-unscheduled':
    "Nulls are dropped from the cloud controller's values, as if the template had none.",
  'no-suitable-subnets': 'The cloud controller finds no public subnet.',
  'csi-not-registered':
    "The EBS driver does not register on new workers. On a host, that keeps a hosted cluster's etcd Pending.",
  'csi-without-credentials': 'The EBS controller cannot reach the metadata service.',
  'tunnel-down': 'Logs fail with "No agent available". Simulated nodes only.',
  'parts-deleted-together': 'The AWSCluster is deleted at the same time as its Cluster.',
  'interface-not-released': "A network interface is left in a deleted cluster's node group.",
  'public-address-mapped': "A public load balancer is left in a deleted cluster's VPC.",
  'vpc-not-empty': "A security group is left in a deleted cluster's VPC.",
  'node-group-unhealthy': 'EKS cannot launch the instances of a new managed node group.',
  'bad-release-image': "HyperShift's operator cannot find the release image.",
  'stack-failed': 'AWS has no VPC left for CloudFormation.',
  'silent-load-balancer': 'Load balancers accept connections and never answer.',
  'corrupt-volume': 'A volume that is mounted again holds other data.',
  'leaked-address': "The AWS provider does not release a deleted cluster's Elastic IPs.",
} as const;

export type FaultName = keyof typeof FAULTS;

/** A fault is on while a file of its name is in this folder, so any process can switch it at any time. */
export const faultsFolderOf = (sandboxFolder: string): string => join(sandboxFolder, 'faults');

export const isFaultOn = (sandboxFolder: string, fault: FaultName): boolean =>
  existsSync(join(faultsFolderOf(sandboxFolder), fault));
