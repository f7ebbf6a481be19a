import type { Aws, ConnectAws } from '../aws/client.js';
import type { Options } from '../base/options.js';
import type { GitHubAccess } from '../github/access.js';
import type { Resource } from '../inventory/resource.js';
import type { Scan } from '../inventory/scanner.js';
import type { Kube } from '../kube/client.js';
import type { Context, Step } from '../report/events.js';
import type { AccountNeeds } from './account/check.js';
import type { Changes } from './changes.js';
import type { Cluster, ClusterAddress, OpenAccess } from './cluster.js';
import type { ClusterRequest, sharedOptions } from './request.js';

/** One way to make clusters. */
export interface Provisioner<Given extends ClusterRequest = ClusterRequest> {
  name: string;
  /** The shared options that it reads. Any other that is given is refused. */
  takes: (keyof typeof sharedOptions)[];
  /** Its own. They reach it as `Given`. */
  options?: Options;
  /** More of its own, which `provision` does not have. */
  lifecycleOptions?: Options;
  /** Those of its own that `validate` has too. They reach `open` in the address. */
  openOptions?: Options;
  /** Whether the options ask for it, when `provisioner` is not given. */
  isImplied?(options: Given): boolean | Promise<boolean>;
  /** Why a lifecycle has to leave out the deletion phase, if it does. */
  whyNoDeletion?(options: Given): string | undefined;
  controllerNamespaces?: RegExp;
  /** Its clusters have a `canaryUrl`. */
  hasCanary?: boolean;
  /** What each cluster of a lifecycle is made with, in order. It refuses what it can without contacting anything. */
  stages(options: Given, context: Context): Promise<Given[]>;
  /** Refuses, without contacting anything, changes that its cluster could not undergo. Absent: it can make none. */
  checkChanges?(options: Given, changes: Changes, context: Context): Promise<void>;
  /** What `up` would make, as a dry run prints it. */
  plan(options: Given, context: Context): Promise<string>;
  /** What one of its stages takes from the account, for `doctor`. Absent if it cannot know. */
  needs?(options: Given, context: Context): Promise<AccountNeeds>;
  /** Makes the cluster and waits until it is ready. Doing it twice is harmless. */
  up(options: Given, clients: ProvisionClients, context: Context): Promise<Provisioned>;
  /** Undefined: the address is not one of its own. An address that names a provisioner reaches only that one. */
  open?(address: ClusterAddress, access: OpenAccess): Promise<Cluster | undefined>;
  /** Absent if nothing of its own would make anew what a cleanup deletes. */
  stop?(setting: StopSetting): Controllers;
}

export interface ProvisionClients {
  connectAws: ConnectAws;
  github: GitHubAccess;
  /** Hears of each cluster, kind's included, just before this job makes it, so that it can be removed. */
  onClaim?: (name: string) => void;
  /** Hears that a user's command is about to run, which may make clusters of names that nobody has heard. */
  onCommand?: () => void;
  /** Hears which account it works in. */
  onAccount?: (id: string) => void;
}

export interface Provisioned {
  clusterName: string;
  kubeconfig: string;
  /** The cluster that holds its Cluster object, if it has one. */
  managementKubeconfig?: string;
}

export interface StopSetting {
  account: string;
  regions: Aws[];
  repository: string | undefined;
  openManagement: (() => Promise<Kube>) | undefined;
  step: Step;
  /** The whole cleanup's. */
  timeoutMs: number;
  /** Whatever fails is a problem, and does not stop the sweep. */
  onProblem: (text: string) => void;
  /** Hears why the management cluster cannot be read. */
  onUnreadable: (error: unknown) => void;
}

/** Whatever of a provisioner's would make anew what a cleanup deletes. */
export interface Controllers {
  /** Its clusters, whose tags count as those in AWS do. */
  read(): Promise<Resource[]>;
  /** Decides what happens to those that the scan reaches and no `stop` has dealt with, and says so. It changes nothing. */
  choose(scan: Scan): Promise<Intention[]>;
  /** Acts on the last choice, before their resources are swept. */
  stop(scan: Scan): Promise<void>;
  /** For after the sweep, which may be what frees a cluster's finalizers. */
  finish(): Promise<void>;
}

export interface Intention {
  action: 'delete' | 'pause' | 'leave';
  id: string;
  region?: string;
  /** What would be deleted or paused. */
  what: string;
  /** Why it is not deleted. With `isUnknown` it may be ours, and the result cannot be clean. */
  doubt?: { why: string; isUnknown?: boolean };
}
