import type { Aws } from '../aws/client.js';
import { NAMED_FOR, type Tags } from '../identity/tags.js';

/** Something in AWS, as plain data. Selection, planning and the sweep see nothing else of a kind. */
export interface Resource<Details = unknown> {
  kind: string;
  /** Unique in a region. EC2's own id, an ARN, or a name with a prefix. */
  id: string;
  /** Other ids by which resources refer to it. */
  aliases?: string[];
  tags: Tags;
  /** Words that help a person recognise it. */
  note?: string;
  /** AWS goes on listing some things for an hour after they are `gone`. */
  state?: 'present' | 'deleting' | 'gone';
  createdAt?: number;
  /** Where it was listed. A global resource has none. */
  region?: string;
  vpcIds?: string[];
  instanceType?: string;
  /** For a cluster in a management cluster. */
  namespace?: string;

  /** Ids that cannot be deleted while this exists. */
  holds?: string[];
  /** The same relation, where AWS reports it on the other side. */
  heldBy?: string[];
  /** Ids that AWS would let go, but without which this stops working. */
  needs?: string[];
  neededBy?: string[];
  /** The instance, load balancer or gateway that an interface belongs to. */
  partOf?: string;
  /** What a stack or a node group made, and deletes when it goes. */
  members?: string[];
  /** For a global resource, the one region that it can serve. */
  servesRegion?: string;

  /** AWS removes it when what it is part of goes. */
  goesWithOwner?: boolean;
  /** Only AWS can remove it, so it is waited for. */
  managed?: boolean;
  /** A VPC's main route table, default group or default ACL: it goes with the VPC, and never alone. */
  builtIn?: boolean;
  /** The default VPC, or one of its default subnets. */
  isDefault?: boolean;
  /** It maps a public address, which holds its VPC's internet gateway. */
  isPublic?: boolean;
  /** Every subnet of its VPC may depend on it, with nothing to show for it. */
  servesVpc?: boolean;
  /** Why it cannot be deleted even if it is ours, as the end of a sentence: "has termination protection". */
  obstacle?: string;
  /** Why AWS gave up its last deletion, and the members that it could not delete. */
  failure?: { why: string; members?: string[] };

  /** What the kind needs in order to delete it. */
  details?: Details;
}

/** An EC2 filter. A kind that declares no `lookups` is never given one. */
export interface Filter {
  Name: string;
  Values: string[];
}

export const MOST_FILTER_VALUES = 200;

type Retag = (aws: Aws, resources: Pick<Resource, 'id' | 'details'>[], tags: Tags) => Promise<unknown>;

/** What a service's own listing says of a resource. Most leave out the tags. */
export type Entry = Pick<Resource, 'id' | 'createdAt'> & { tags?: Tags; region?: string };

export interface Kind<Details = unknown> {
  name: string;
  /** A global kind is listed once, however many regions are searched. */
  scope: 'regional' | 'global';
  /** How its ARNs begin without region and account, `ec2:vpc/`, and then those of parts that go with it. */
  arnTypes: string[];
  /** Every IAM action that listing and deleting need. */
  actions: string[];
  /** Those of them that a policy can limit by tag, and the ARNs that tools are known to leave untagged. */
  limits?: { actions: string[]; untagged?: string[] };
  /** The first release's policy does not allow it. A denial is then no failure, unless a cluster shows `signs` of it. */
  isOptional?: boolean;
  /** Tag keys and descriptions on other resources. */
  signs?: RegExp;
  /** The signs of tools that leave it untagged, so that only reading one shows whose it is. */
  untaggedBy?: RegExp;
  /** Without this, nothing of the kind is ever tagged. */
  tagging?: { actions: string[]; add: Retag; remove: Retag };
  inStack?: {
    type: string;
    /** From CloudFormation's physical id, where the two differ. */
    idOf?: (physicalId: string, stackArn: string) => string;
    physicalIdOf?: (resource: Resource) => string;
    /** `remove` clears what CloudFormation does not, such as a bucket's objects. */
    needsClearing?: boolean;
  };

  /** How EC2 can narrow a listing. A kind with `list` and without this is always listed whole. */
  lookups?: {
    idPrefix: string;
    byId: string;
    /** Filters that find it from a selected resource, by that resource's kind. */
    by?: Record<string, string[]>;
    /** Finds those whose name may be their only claim. */
    byName?: Filter;
  };
  list?(aws: Aws, filter?: Filter): Promise<Resource<Details>[]>;

  /** In place of `list`, for a kind that takes calls for each resource. Its ids are ARNs. */
  read?(aws: Aws, id: string): Promise<Resource<Details> | undefined>;
  /** Shows which are worth reading. What it leaves out is found through the Tagging API. */
  catalog?(aws: Aws): Promise<Entry[]>;
  /** All are read, since anybody's may use something of ours. */
  isAlwaysRead?: boolean;
  /** The cluster that its id names. */
  clusterInId?(id: string): string | undefined;

  /** Relations that take further calls. Asked in each listing, of selected resources only. */
  relationsOf?(aws: Aws, resource: Resource<Details>): Promise<Partial<Resource<Details>>>;
  /** For protection that takes a call of its own to see. Asked once, and of selected resources only. */
  protectionOf?(aws: Aws, resource: Resource<Details>): Promise<string | undefined>;

  /** Deletes one resource. `note` hears of changes to other resources. */
  remove?(aws: Aws, resource: Resource<Details>, note: (text: string) => void): Promise<unknown>;
  /** In place of `remove`: deletes several in one call, and returns the failures by id. */
  removeMany?(aws: Aws, resources: Resource<Details>[]): Promise<Map<string, Error>>;

  /** The Tagging API does not show it. */
  isUnindexed?: boolean;
  /** Deletion only begins with the call, and is then polled. */
  slow?: boolean;
  /** What it holds is free as soon as its deletion has begun. */
  releasesEarly?: boolean;
  /** Listings show it for minutes after a deletion, so the deletion's own answer is trusted. */
  listsLate?: boolean;
}

export type ListedKind<Details = unknown> = Kind<Details> & Required<Pick<Kind<Details>, 'list'>>;

/** The kind of what is known by its tags alone. */
export const UNSUPPORTED = 'unsupported';

export const unsupported = (id: string, tags: Tags): Resource => ({
  kind: UNSUPPORTED,
  id,
  tags,
  obstacle: 'is of a kind that cleanup cannot delete (its tags also show for a while after it is deleted)',
});

// By their ids, since a kind that could not be listed is known by its tags alone.
export const isInstance = ({ id }: Resource): boolean => id.startsWith('i-');
export const isVpc = ({ id }: Resource): boolean => id.startsWith('vpc-');
export const isEksCluster = ({ id }: Resource): boolean => /^arn:[^:]*:eks:[^:]*:[^:]*:cluster\//.test(id);

/** What makes a cluster one that exists, and not just a name on leftovers. */
export const isCore = (resource: Resource): boolean =>
  isInstance(resource) || isVpc(resource) || isEksCluster(resource);

/** A cluster in a management cluster. */
export const isClusterObject = ({ kind }: Resource): boolean => kind === 'cluster';

export const isLive = (resource: Resource): boolean => resource.state !== 'gone';

/** "eni-2, RDSNetworkInterface" */
export function label({ id, note, tags }: Resource): string {
  const words = note || tags.Name;
  return words ? `${id}, ${words}` : id;
}

/** Maps AWS's state names to ours. Endpoints are documented capitalised and sent in lower case. */
export function stateOf(state: string | undefined, deleting: string[], gone: string[]): Resource['state'] {
  const name = state?.toLowerCase() ?? '';
  if (gone.includes(name)) return 'gone';
  return deleting.includes(name) ? 'deleting' : 'present';
}

export const showsSign = ({ tags, note = '' }: Resource, signs: RegExp | undefined): boolean =>
  [note, ...Object.keys(tags)].some((text) => text !== NAMED_FOR && signs?.test(text));
