import { pages, settled, some } from './sdk.js';

export const stackMakers = {
  /** Its id. The template is an object or text. Other options go to CreateStack. */
  async stack(
    StackName,
    template,
    tags,
    { isProtected = false, parameters = {}, status = 'CREATE_COMPLETE', ...more } = {},
  ) {
    const { StackId } = await this.cloudFormation('CreateStack', {
      StackName,
      TemplateBody: typeof template === 'string' ? template : JSON.stringify(template),
      Parameters: Object.entries(parameters).map(([ParameterKey, ParameterValue]) => ({
        ParameterKey,
        ParameterValue,
      })),
      Capabilities: ['CAPABILITY_NAMED_IAM'],
      EnableTerminationProtection: isProtected,
      Tags: some(tags),
      ...more,
    });
    const { StackStatus } = await this.settledStack(StackId);
    if (StackStatus !== status)
      throw new Error(`${StackName} is ${StackStatus}: ${await this.stackFailures(StackId)}`);
    return StackId;
  },

  settledStack(StackName) {
    return settled(async () => (await this.cloudFormation('DescribeStacks', { StackName })).Stacks[0]);
  },

  /** Lifts its protection, deletes it, and returns the stack as that leaves it. */
  async deleteStack(id) {
    await this.cloudFormation('UpdateTerminationProtection', {
      StackName: id,
      EnableTerminationProtection: false,
    });
    await this.cloudFormation('DeleteStack', { StackName: id });
    return this.settledStack(id);
  },

  /** Physical ids by logical id. */
  async members(StackName) {
    const members = await pages(
      this.cloudFormation,
      'ListStackResources',
      'StackResourceSummaries',
      undefined,
      { StackName },
    );
    return Object.fromEntries(members.map((member) => [member.LogicalResourceId, member.PhysicalResourceId]));
  },

  async stackFailures(StackName) {
    const events = await pages(this.cloudFormation, 'DescribeStackEvents', 'StackEvents', undefined, {
      StackName,
    });
    return events
      .filter(({ ResourceStatus }) => /FAILED|ROLLBACK_IN/.test(ResourceStatus))
      .map((event) => `${event.LogicalResourceId}: ${event.ResourceStatusReason}`)
      .join('\n');
  },
};
