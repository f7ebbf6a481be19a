import { list, on, randomName, some } from './sdk.js';

export const serviceMakers = {
  /** Its name. */
  async logGroup(tags, { name = `/test/${randomName()}` } = {}) {
    await this.logs('CreateLogGroup', { logGroupName: name, tags: some(tags) && tags });
    return name;
  },

  /** Its name. Each object has two versions, and the first also a delete marker. */
  async bucket(tags, { name: Bucket = randomName(), objects = 2 } = {}) {
    const CreateBucketConfiguration =
      this.region === 'us-east-1' ? undefined : { LocationConstraint: this.region };
    await this.s3('CreateBucket', { Bucket, CreateBucketConfiguration });
    if (some(tags)) await this.s3('PutBucketTagging', { Bucket, Tagging: { TagSet: list(tags) } });
    if (objects === 0) return Bucket;
    await this.s3('PutBucketVersioning', { Bucket, VersioningConfiguration: { Status: 'Enabled' } });
    for (let i = 0; i < objects; i++)
      for (const Body of ['old', 'new']) await this.s3('PutObject', { Bucket, Key: `data/${i}`, Body });
    await this.s3('DeleteObject', { Bucket, Key: 'data/0' });
    return Bucket;
  },

  /** Its id, without `/hostedzone/`. `records` are the names of A records below it. With `vpc` it is private. */
  async hostedZone(tags, { name = `${randomName()}.example.com`, records = ['api', '*.apps'], vpc } = {}) {
    const VPC = vpc && { VPCId: vpc, VPCRegion: this.region };
    const { HostedZone } = await this.route53('CreateHostedZone', {
      Name: name,
      CallerReference: randomName(),
      VPC,
    });
    const id = HostedZone.Id.split('/').at(-1);
    if (some(tags))
      await this.route53('ChangeTagsForResource', {
        ResourceType: 'hostedzone',
        ResourceId: id,
        AddTags: list(tags),
      });
    for (const record of records) await this.record(id, `${record}.${name}`);
    return id;
  },

  /** `<zone> <name as Route 53 shows it> <type>`. `more` may hold an `AliasTarget`, with no value. */
  async record(zone, Name, Type = 'A', value = '192.0.2.1', more = {}) {
    const values = more.AliasTarget ? {} : { TTL: 60, ResourceRecords: [{ Value: value }] };
    const Changes = [{ Action: 'CREATE', ResourceRecordSet: { Name, Type, ...values, ...more } }];
    await this.route53('ChangeResourceRecordSets', { HostedZoneId: zone, ChangeBatch: { Changes } });
    return [
      zone,
      Name.toLowerCase().replace('*', '\\052').replace(/\.?$/, '.'),
      Type,
      more.SetIdentifier ?? [],
    ]
      .flat()
      .join(' ');
  },

  /** Its ARN. */
  async queue(tags, { name = randomName() } = {}) {
    await this.sqs('CreateQueue', { QueueName: name, tags: some(tags) && tags });
    return `arn:aws:sqs:${this.region}:123456789012:${name}`;
  },

  /** Its ARN. */
  async rule(
    tags,
    { name = randomName(), target = `arn:aws:sqs:${this.region}:123456789012:elsewhere` } = {},
  ) {
    const { RuleArn } = await this.events('PutRule', {
      Name: name,
      EventPattern: '{"source":["aws.ec2"]}',
      Tags: some(tags),
    });
    await this.events('PutTargets', { Rule: name, Targets: [{ Id: 'queue', Arn: target }] });
    return RuleArn;
  },

  /** Its id. With `subnet` it has a mount target there. */
  async fileSystem(tags, { subnet, groups } = {}) {
    const { FileSystemId } = await this.efs('CreateFileSystem', {
      CreationToken: randomName(),
      Tags: some(tags),
    });
    if (subnet)
      await this.efs('CreateMountTarget', { FileSystemId, SubnetId: subnet, SecurityGroups: groups });
    return FileSystemId;
  },

  /** Its id. */
  async endpointService(loadBalancer, tags) {
    const input = {
      NetworkLoadBalancerArns: [loadBalancer],
      AcceptanceRequired: false,
      ...on(tags, 'vpc-endpoint-service'),
    };
    return (await this.ec2('CreateVpcEndpointServiceConfiguration', input)).ServiceConfiguration.ServiceId;
  },

  /** The id of an endpoint that is connected to the service. */
  async connection(service, VpcId, subnet, tags) {
    const { ServiceConfigurations } = await this.ec2('DescribeVpcEndpointServiceConfigurations', {
      ServiceIds: [service],
    });
    const input = {
      VpcId,
      ServiceName: ServiceConfigurations[0].ServiceName,
      VpcEndpointType: 'Interface',
      SubnetIds: [subnet],
      ...on(tags, 'vpc-endpoint'),
    };
    return (await this.ec2('CreateVpcEndpoint', input)).VpcEndpoint.VpcEndpointId;
  },

  /** Its id. */
  async keyPair(tags, { name = randomName() } = {}) {
    return (await this.ec2('CreateKeyPair', { KeyName: name, KeyType: 'ed25519', ...on(tags, 'key-pair') }))
      .KeyPairId;
  },

  /** Its ARN. It holds an image. */
  async repository(tags, { name: repositoryName = randomName() } = {}) {
    const { repository } = await this.ecr('CreateRepository', { repositoryName, tags: some(tags) });
    const manifest = {
      schemaVersion: 2,
      mediaType: 'application/vnd.docker.distribution.manifest.v2+json',
      layers: [],
    };
    await this.ecr('PutImage', {
      repositoryName,
      imageTag: 'latest',
      imageManifest: JSON.stringify(manifest),
    });
    return repository.repositoryArn;
  },

  /** Its id. */
  async key(tags, { alias = randomName() } = {}) {
    const Tags = some(tags)?.map(({ Key, Value }) => ({ TagKey: Key, TagValue: Value }));
    const { KeyId } = (await this.kms('CreateKey', { Tags })).KeyMetadata;
    await this.kms('CreateAlias', { AliasName: `alias/${alias}`, TargetKeyId: KeyId });
    return KeyId;
  },
};
