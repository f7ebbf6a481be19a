import { pages } from './sdk.js';

const MARKER = ['Marker'];
const TOKEN = ['nextToken'];

async function inIam({ iam }, add) {
  for (const role of await pages(iam, 'GetAccountAuthorizationDetails', 'RoleDetailList', MARKER, {
    Filter: ['Role'],
    MaxItems: 1000,
  })) {
    const policies = [...role.AttachedManagedPolicies, ...role.RolePolicyList].map(
      ({ PolicyName }) => PolicyName,
    );
    add(role.RoleName, role.Tags, { policies });
  }
  for (const { Arn } of await pages(iam, 'ListPolicies', 'Policies', MARKER, { Scope: 'Local' })) {
    const versions = await pages(iam, 'ListPolicyVersions', 'Versions', MARKER, { PolicyArn: Arn });
    add(Arn, (await iam('GetPolicy', { PolicyArn: Arn })).Policy.Tags, { versions: versions.length });
  }
  for (const { InstanceProfileName } of await pages(
    iam,
    'ListInstanceProfiles',
    'InstanceProfiles',
    MARKER,
  )) {
    const { Tags, Roles } = (await iam('GetInstanceProfile', { InstanceProfileName })).InstanceProfile;
    add(InstanceProfileName, Tags, { roles: Roles.map(({ RoleName }) => RoleName) });
  }
  for (const { Arn } of (await iam('ListOpenIDConnectProviders')).OpenIDConnectProviderList)
    add(Arn, (await iam('GetOpenIDConnectProvider', { OpenIDConnectProviderArn: Arn })).Tags);
}

async function inRoute53({ route53 }, add) {
  for (const { Id, Name } of await pages(route53, 'ListHostedZones', 'HostedZones', [
    'NextMarker',
    'Marker',
  ])) {
    const id = Id.split('/').at(-1);
    add(
      id,
      (await route53('ListTagsForResource', { ResourceType: 'hostedzone', ResourceId: id })).ResourceTagSet
        .Tags,
    );
    for (let page = { IsTruncated: true }; page.IsTruncated;) {
      page = await route53('ListResourceRecordSets', {
        HostedZoneId: id,
        StartRecordName: page.NextRecordName,
        StartRecordType: page.NextRecordType,
        StartRecordIdentifier: page.NextRecordIdentifier,
      });
      for (const record of page.ResourceRecordSets) {
        if (record.Name === Name && ['NS', 'SOA'].includes(record.Type)) continue;
        const values = record.ResourceRecords?.map(({ Value }) => Value) ?? [record.AliasTarget.DNSName];
        add([id, record.Name, record.Type, record.SetIdentifier ?? []].flat().join(' '), {}, { values });
      }
    }
  }
}

async function inEks({ eks }, add) {
  for (const clusterName of await pages(eks, 'ListClusters', 'clusters', TOKEN)) {
    const { arn, tags, status, deletionProtection } = (await eks('DescribeCluster', { name: clusterName }))
      .cluster;
    add(arn, tags, { status, deletionProtection });
    for (const nodegroupName of await pages(eks, 'ListNodegroups', 'nodegroups', TOKEN, { clusterName })) {
      const { nodegroup } = await eks('DescribeNodegroup', { clusterName, nodegroupName });
      add(nodegroup.nodegroupArn, nodegroup.tags, { status: nodegroup.status });
    }
    for (const fargateProfileName of await pages(eks, 'ListFargateProfiles', 'fargateProfileNames', TOKEN, {
      clusterName,
    })) {
      const { fargateProfile } = await eks('DescribeFargateProfile', { clusterName, fargateProfileName });
      add(fargateProfile.fargateProfileArn, fargateProfile.tags, { status: fargateProfile.status });
    }
  }
}

async function inCloudFormation({ cloudFormation }, add) {
  for (const { StackId } of await pages(cloudFormation, 'DescribeStacks', 'Stacks')) {
    const [stack] = (await cloudFormation('DescribeStacks', { StackName: StackId })).Stacks;
    add(StackId, stack.Tags, { status: stack.StackStatus, isProtected: stack.EnableTerminationProtection });
  }
}

async function inS3({ s3, region }, add) {
  for (const { Name: Bucket } of await pages(s3, 'ListBuckets', 'Buckets', ['ContinuationToken'], {
    BucketRegion: region,
  })) {
    const { TagSet } = await s3('GetBucketTagging', { Bucket }).catch((error) =>
      error.name === 'NoSuchTagSet' ? {} : Promise.reject(error),
    );
    const { Versions = [], DeleteMarkers = [] } = await s3('ListObjectVersions', { Bucket });
    add(Bucket, TagSet, { versions: Versions.length + DeleteMarkers.length });
  }
}

async function inKms({ kms }, add) {
  const markers = ['NextMarker', 'Marker'];
  const aliases = await pages(kms, 'ListAliases', 'Aliases', markers);
  // moto takes the key that AWS makes for encrypted volumes to be the customer's.
  const ofEbs = aliases.find(({ AliasName }) => AliasName === 'alias/aws/ebs')?.TargetKeyId;
  for (const { KeyId } of await pages(kms, 'ListKeys', 'Keys', markers)) {
    const { KeyState, KeyManager } = (await kms('DescribeKey', { KeyId })).KeyMetadata;
    if (KeyState === 'PendingDeletion' || KeyManager === 'AWS' || KeyId === ofEbs) continue;
    const { Tags = [] } = await kms('ListResourceTags', { KeyId });
    add(KeyId, Object.fromEntries(Tags.map(({ TagKey, TagValue }) => [TagKey, TagValue])));
  }
  for (const { AliasName } of aliases) if (!AliasName.startsWith('alias/aws/')) add(AliasName);
}

async function inTheRest({ ec2, ecr, efs, events, logs, sqs, region }, add) {
  for (const { logGroupName, logGroupArn } of await pages(logs, 'DescribeLogGroups', 'logGroups', TOKEN))
    add(logGroupName, (await logs('ListTagsForResource', { resourceArn: logGroupArn })).tags);
  for (const QueueUrl of await pages(sqs, 'ListQueues', 'QueueUrls', undefined, { MaxResults: 1000 }))
    add(
      `arn:aws:sqs:${region}:123456789012:${QueueUrl.split('/').at(-1)}`,
      (await sqs('ListQueueTags', { QueueUrl })).Tags,
    );
  for (const { Name, Arn } of await pages(events, 'ListRules', 'Rules')) {
    const { Targets } = await events('ListTargetsByRule', { Rule: Name });
    add(Arn, (await events('ListTagsForResource', { ResourceARN: Arn })).Tags, { targets: Targets.length });
  }
  for (const item of await pages(efs, 'DescribeFileSystems', 'FileSystems', ['NextMarker', 'Marker']))
    add(item.FileSystemId, item.Tags, { mountTargets: item.NumberOfMountTargets });
  for (const { repositoryArn } of await pages(ecr, 'DescribeRepositories', 'repositories', TOKEN))
    add(repositoryArn, (await ecr('ListTagsForResource', { resourceArn: repositoryArn })).tags);
  for (const item of await pages(ec2, 'DescribeVpcEndpointServiceConfigurations', 'ServiceConfigurations'))
    add(item.ServiceId, item.Tags);
  for (const item of await pages(ec2, 'DescribeKeyPairs', 'KeyPairs')) add(item.KeyPairId, item.Tags);
}

/**
 * What `everything()` leaves out, in the same form: the region's resources and the global ones. A key that is
 * pending deletion counts as gone, but its alias does not.
 */
export async function everythingElse() {
  const all = {};
  const add = (id, tags = {}, more = {}) => {
    // A role and a profile often share a name.
    const key = id in all ? `${id} (${Object.keys(more).join()})` : id;
    all[key] = {
      tags: Array.isArray(tags) ? Object.fromEntries(tags.map(({ Key, Value }) => [Key, Value])) : tags,
      ...more,
    };
  };
  for (const listing of [inIam, inRoute53, inEks, inCloudFormation, inS3, inKms, inTheRest])
    await listing(this, add);
  return all;
}
