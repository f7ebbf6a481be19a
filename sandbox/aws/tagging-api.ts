import { EC2_KINDS, kindOf } from './ec2-kinds.js';
import { signedFor } from './moto.js';
import { tagsOf, type Region, type TagMap } from './region.js';
import { ACCOUNT } from './settings.js';
import { AMZ_JSON, jsonReply, pageOf, ApiError, textAt, type Call, type Reply } from './wire.js';

interface Request {
  TagFilters?: { Key: string; Values?: string[] }[];
  ResourcesPerPage?: number;
  PaginationToken?: string;
}

interface Mapping {
  ResourceARN: string;
  Tags: { Key: string; Value: string }[];
}

/** The Resource Groups Tagging API in one region. Like the real one, it goes on listing what has been deleted. */
export class TaggingApi {
  private readonly outsideEc2 = new Map<string, TagMap>();
  private loading: Promise<void> | undefined;

  constructor(private readonly region: Region) {}

  /** A service other than EC2 may have made or tagged something. */
  invalidate(): void {
    this.loading = undefined;
  }

  async getResources({ body }: Call): Promise<Reply> {
    const { TagFilters = [], ResourcesPerPage = 50, PaginationToken } = JSON.parse(body) as Request;
    if (ResourcesPerPage > 100 || TagFilters.some(({ Values = [] }) => Values.length > 20)) {
      throw new ApiError(
        'InvalidParameterException',
        'A page holds at most 100 resources, and a filter at most 20 values',
      );
    }
    await (this.loading ??= this.loadOutsideEc2());

    const matching = [...this.inEc2(), ...this.outsideEc2].filter(
      ([, tags]) =>
        Object.keys(tags).length > 0 &&
        TagFilters.every(
          ({ Key, Values = [] }) => Key in tags && (Values.length === 0 || Values.includes(tags[Key] ?? '')),
        ),
    );
    const { page, next = '' } = pageOf(
      matching,
      ([arn]) => arn,
      PaginationToken,
      Math.min(ResourcesPerPage, this.region.settings.pageSize),
    );
    const list = page.map(([ResourceARN, tags]) => ({
      ResourceARN,
      Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })),
    }));
    return jsonReply({ ResourceTagMappingList: list, PaginationToken: next });
  }

  /** GetTagKeys, or with a `Key` GetTagValues. */
  async getNames({ body }: Call): Promise<Reply> {
    const { Key } = JSON.parse(body) as { Key?: string };
    await (this.loading ??= this.loadOutsideEc2());
    const all = [...this.inEc2(), ...this.outsideEc2].flatMap(([, tags]) =>
      Key === undefined ? Object.keys(tags) : (tags[Key] ?? []),
    );
    const answer = { [Key === undefined ? 'TagKeys' : 'TagValues']: [...new Set(all)], PaginationToken: '' };
    return jsonReply(answer);
  }

  private inEc2(): [string, TagMap][] {
    const live = EC2_KINDS.flatMap((kind) =>
      this.region.all(kind).map((item) => [textAt(item, kind.idElement) ?? '', tagsOf(item)] as const),
    );
    return [...live, ...this.region.tombstones].map(([id, tags]) => [
      `arn:aws:ec2:${this.region.name}:${ACCOUNT}:${kindOf(id)?.type ?? ''}/${id}`,
      tags,
    ]);
  }

  private async loadOutsideEc2(): Promise<void> {
    const headers = {
      ...signedFor('tagging', this.region.name),
      'content-type': AMZ_JSON,
      'x-amz-target': 'ResourceGroupsTaggingAPI_20170126.GetResources',
    };
    const reply = await this.region.moto.forward({
      method: 'POST',
      path: '/',
      headers,
      body: '{"ResourcesPerPage":100000,"TagsPerPage":10000000}',
    });
    for (const { ResourceARN, Tags } of (
      JSON.parse(reply.body.toString()) as { ResourceTagMappingList: Mapping[] }
    ).ResourceTagMappingList) {
      if (!ResourceARN.startsWith('arn:aws:ec2:'))
        this.outsideEc2.set(ResourceARN, Object.fromEntries(Tags.map(({ Key, Value }) => [Key, Value])));
    }
  }
}
