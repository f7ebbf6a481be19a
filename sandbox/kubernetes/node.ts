import type { V1Taint } from '@kubernetes/client-node';
import type { Release } from '../programs.js';

/** Real nodes can pull no image, but have this one. Left to itself, it sleeps. */
export const IMAGE = 'localhost/busybox:1';

export interface NodeSettings {
  name: string;
  labels: Record<string, string>;
  taints: V1Taint[];
  /** Whether kubelet leaves the node for a cloud controller to initialise. */
  hasCloudProvider: boolean;
  /** Without a CNI of its distribution's, it is NotReady until `configureNetwork`. */
  hasCni: boolean;
  /** Where kubelet keeps its files. */
  kubeletRoot: string;
  /** By default it is the sandbox's usual one. */
  release?: Release;
}

export interface CsiPlugin {
  driver: string;
  nodeId: string;
  topology: Record<string, string>;
  /** Where the plugin expects kubelet. Anywhere else, kubelet never finds it. */
  kubeletPath: string;
  /** The folder that stands for a volume's disk. */
  folderOf: (volumeId: string) => Promise<string>;
}

export interface LocalNode {
  /** Where its node ports can be reached, if they can. */
  address?: string;
  configureNetwork: () => Promise<void>;
  startCsiPlugin: (plugin: CsiPlugin) => Promise<void>;
  /** Starts kubelet anew in another version, and leaves the pods running. */
  upgrade: (release: Release) => Promise<void>;
  stop: () => Promise<void>;
}
