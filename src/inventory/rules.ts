import type { Elsewhere } from './namesakes.js';
import type { Resource } from './resource.js';
import type { Scope } from './selector.js';

/** What a selection goes by, beside the inventory. */
export interface Rules {
  scope: Scope;
  /** The scope's clusters are the abandoned ones, so nobody has given their names. */
  isByExpiry?: boolean;
  /** Ours, when it is known. */
  repository?: string;
  ignoreKeep?: boolean;
  now: number;
  /** What else is known of the owners: their Cluster objects, and as `gone` what earlier listings showed. */
  evidence?: Resource[];
  /** Ids that an earlier listing selected through a link that may since have been cut, each with its origin. */
  pinned?: ReadonlyMap<string, Resource>;
  /** Whether a failed listing could be why an id is not in the inventory. */
  couldHide?: (id: string) => boolean;
  /** Etcd volumes whose keep tags an earlier listing showed not to be copies of their hosts'. */
  ownKeeps?: ReadonlySet<string>;
  /** Those that were asked for. */
  regions?: string[];
  /** What lives in the regions that were not asked for. */
  elsewhere?: Elsewhere;
}
