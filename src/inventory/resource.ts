import type { Aws } from '../aws/client.js';
import type { Tags } from '../identity/tags.js';

/** Something in AWS, as plain data. Selection, planning and the sweep see nothing else of a kind. */
export interface Resource<Details = unknown> {
  kind: string;
  /** Unique in a region. EC2's own id, or a name with a prefix for what has none. */
  id: string;
  tags: Tags;
  /** Words that help a person recognise it. */
  note?: string;
  /** AWS goes on listing some things for an hour after they are `gone`. */
  state?: 'present' | 'deleting' | 'gone';
  createdAt?: number;
  vpcIds?: string[];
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

export interface Kind<Details = unknown> {
  name: string;
  /** A global kind is listed once, however many regions are searched. */
  scope: 'regional' | 'global';
  /** How its ARNs, and those of parts that go with it, begin without region and account: `ec2:vpc/`. */
  arnTypes: string[];
  /** Every IAM action that listing and deleting need. */
  actions: string[];
  /** Without this, nothing of the kind is ever tagged. */
  tagging?: { actions: string[]; add: Retag; remove: Retag };

  /** How EC2 can narrow a listing. A kind without this is always listed whole. */
  lookups?: {
    idPrefix: string;
    byId: string;
    /** Filters that find it from a selected resource, by that resource's kind. */
    by?: Record<string, string[]>;
  };
  list(aws: Aws, filter?: Filter): Promise<Resource<Details>[]>;
  /** For protection that takes a call of its own to see. Asked once, and of selected resources only. */
  protectionOf?(aws: Aws, resource: Resource<Details>): Promise<string | undefined>;

  /** Deletes one resource. `note` hears of changes to other resources. */
  remove?(aws: Aws, resource: Resource<Details>, note: (text: string) => void): Promise<unknown>;
  /** In place of `remove`: deletes several in one call, and returns the failures by id. */
  removeMany?(aws: Aws, resources: Resource<Details>[]): Promise<Map<string, Error>>;

  /** Deletion only begins with the call, and is then polled. */
  slow?: boolean;
  /** What it holds is free as soon as its deletion has begun. */
  releasesEarly?: boolean;
  /** Listings show it for minutes after a deletion, so the deletion's own answer is trusted. */
  listsLate?: boolean;
}

/** The kind of what is known by its tags alone. */
export const UNSUPPORTED = 'unsupported';

export const unsupported = (id: string, tags: Tags): Resource => ({
  kind: UNSUPPORTED,
  id,
  tags,
  obstacle: 'is of a kind that cleanup cannot delete (its tags also show for a while after it is deleted)',
});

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
