import type { Region, TagMap } from './region.js';
import type { Rule, Rules } from './rule.js';
import { removeTags } from './tag-rules.js';
import { ApiError, jsonOf, jsonReply, pageOf } from './wire.js';

interface Settings {
  retentionInDays?: number;
  kmsKeyId?: string;
  logGroupClass?: string;
  deletionProtectionEnabled?: boolean;
}

interface LogGroup extends Settings {
  logGroupName: string;
  logGroupArn: string;
  creationTime: number;
  tags: TagMap;
}

interface Input extends Settings {
  logGroupName?: string;
  logGroupIdentifier?: string;
  resourceArn?: string;
  logGroupNamePrefix?: string;
  logGroupNamePattern?: string;
  logGroupIdentifiers?: string[];
  tags?: TagMap;
  tagKeys?: string[];
  limit?: number;
  nextToken?: string;
}

const rule =
  (answer: (input: Input) => object | undefined): Rule =>
  ({ call }) =>
    jsonReply(answer(jsonOf(call) as Input) ?? {});

/** CloudWatch Logs in one region: groups, with no streams or events. */
export class LogGroups {
  /** Hears the name of each group that is deleted. */
  onDeleted: (name: string) => void = () => undefined;
  private readonly groups = new Map<string, LogGroup>();

  constructor(private readonly region: Region) {}

  readonly rules: Rules = {
    CreateLogGroup: rule(({ logGroupName = '', tags, ...settings }) => {
      if (this.groups.has(logGroupName))
        throw new ApiError('ResourceAlreadyExistsException', 'The specified log group already exists');
      this.ensure(logGroupName, tags, settings);
      return {};
    }),
    DeleteLogGroup: rule((input) => {
      const { logGroupName, deletionProtectionEnabled } = this.find(input);
      if (deletionProtectionEnabled)
        throw new ApiError('ValidationException', 'The log group has deletion protection enabled.');
      this.groups.delete(logGroupName);
      this.onDeleted(logGroupName);
      return {};
    }),
    DescribeLogGroups: rule((input) =>
      this.list(
        input,
        50,
        (name) => name.includes(input.logGroupNamePattern ?? ''),
        (group) => ({
          ...group,
          arn: `${group.logGroupArn}:*`,
          storedBytes: 0,
          tags: undefined,
        }),
      ),
    ),
    ListLogGroups: rule((input) =>
      this.list(
        input,
        1000,
        (name) =>
          (input.logGroupNamePattern ?? '')
            .split('|')
            .some((part) => (part.startsWith('^') ? name.startsWith(part.slice(1)) : name.includes(part))),
        ({ logGroupName, logGroupArn, logGroupClass }) => ({ logGroupName, logGroupArn, logGroupClass }),
      ),
    ),
    PutRetentionPolicy: rule((input) => void (this.find(input).retentionInDays = input.retentionInDays)),
    DeleteRetentionPolicy: rule((input) => void (this.find(input).retentionInDays = undefined)),
    PutLogGroupDeletionProtection: rule(
      (input) => void (this.find(input).deletionProtectionEnabled = input.deletionProtectionEnabled),
    ),
    ListTagsForResource: rule((input) => ({ tags: this.find(input).tags })),
    TagResource: rule((input) => void Object.assign(this.find(input).tags, input.tags)),
    UntagResource: rule((input) => {
      removeTags(this.find(input).tags, input.tagKeys ?? []);
      return {};
    }),
  };

  /** Makes the group unless it is there, as a service that logs does. */
  ensure(logGroupName: string, tags: TagMap = {}, settings: Settings = {}): void {
    if (this.groups.has(logGroupName)) return;
    const logGroupArn = this.region.arn('logs', `log-group:${logGroupName}`);
    const creationTime = this.region.now().getTime();
    this.groups.set(logGroupName, {
      logGroupClass: 'STANDARD',
      ...settings,
      logGroupName,
      logGroupArn,
      creationTime,
      tags,
    });
    this.region.tagged.set(logGroupArn, tags);
  }

  private find({ logGroupName, logGroupIdentifier, resourceArn }: Input): LogGroup {
    if (resourceArn?.endsWith(':*')) throw new ApiError('ValidationException', 'Invalid resourceArn');
    const group = this.groups.get(
      (logGroupName ?? logGroupIdentifier ?? resourceArn ?? '').replace(/^arn:.*:log-group:/, ''),
    );
    if (!group) throw new ApiError('ResourceNotFoundException', 'The specified log group does not exist.');
    return group;
  }

  private list(
    input: Input,
    most: number,
    fits: (name: string) => boolean,
    show: (group: LogGroup) => object,
  ): object {
    const { logGroupNamePrefix = '', logGroupIdentifiers, limit = 50, nextToken } = input;
    if (limit > most) throw new ApiError('InvalidParameterException', `limit must be at most ${most}`);
    const matching = [...this.groups.values()].filter(
      ({ logGroupName: name, logGroupArn }) =>
        name.startsWith(logGroupNamePrefix) &&
        fits(name) &&
        (logGroupIdentifiers?.some((id) => id === name || id === logGroupArn) ?? true),
    );
    const { page, next } = pageOf(
      matching,
      (group) => group.logGroupName,
      nextToken,
      Math.min(limit, this.region.settings.pageSize),
    );
    return { logGroups: page.map(show), nextToken: next };
  }
}
