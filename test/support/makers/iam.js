import { randomName, some } from './sdk.js';

export const awsPolicy = (name) => `arn:aws:iam::aws:policy/${name}`;
export const roleArn = (name) => (name.startsWith('arn:') ? name : `arn:aws:iam::123456789012:role/${name}`);

export const READ_ONLY = {
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Action: 'ec2:Describe*', Resource: '*' }],
};

export const trusting = (Principal) => ({
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Action: 'sts:AssumeRole', Principal }],
});

export const iamMakers = {
  /** Its name. `policies` are ARNs to attach, and `inline` the names of policies of its own. */
  async role(
    tags,
    {
      name: RoleName = randomName(),
      path,
      policies = [],
      inline = [],
      trust = { Service: 'ec2.amazonaws.com' },
    } = {},
  ) {
    await this.iam('CreateRole', {
      RoleName,
      Path: path,
      AssumeRolePolicyDocument: JSON.stringify(trusting(trust)),
      Tags: some(tags),
    });
    for (const PolicyArn of policies) await this.iam('AttachRolePolicy', { RoleName, PolicyArn });
    for (const PolicyName of inline)
      await this.iam('PutRolePolicy', { RoleName, PolicyName, PolicyDocument: JSON.stringify(READ_ONLY) });
    return RoleName;
  },

  /** Its ARN. */
  async policy(tags, { name = randomName(), path, versions = 1 } = {}) {
    const PolicyDocument = JSON.stringify(READ_ONLY);
    const { Policy } = await this.iam('CreatePolicy', {
      PolicyName: name,
      Path: path,
      PolicyDocument,
      Tags: some(tags),
    });
    for (let made = 1; made < versions; made++)
      await this.iam('CreatePolicyVersion', { PolicyArn: Policy.Arn, PolicyDocument, SetAsDefault: true });
    return Policy.Arn;
  },

  /** Its name. */
  async instanceProfile(tags, { name: InstanceProfileName = randomName(), path, role } = {}) {
    await this.iam('CreateInstanceProfile', { InstanceProfileName, Path: path, Tags: some(tags) });
    if (role) await this.iam('AddRoleToInstanceProfile', { InstanceProfileName, RoleName: role });
    return InstanceProfileName;
  },

  /** Its ARN. */
  async oidcProvider(tags, { url = `https://${randomName()}.example.com` } = {}) {
    const input = { Url: url, ClientIDList: ['sts.amazonaws.com'], Tags: some(tags) };
    return (await this.iam('CreateOpenIDConnectProvider', input)).OpenIDConnectProviderArn;
  },
};
