// What the phases that change a cluster ask of its provisioner, and the rules that hold for every provisioner.
import { InputError, messageOf } from '../base/errors.js';
import { summarise } from '../base/lists.js';
import { pending, type Pending } from '../base/wait.js';
import type { Kube } from '../kube/client.js';
import type { Node } from '../kube/objects.js';
import type { Step } from '../report/events.js';

export interface ScaleRequest {
  to: number;
  group?: string;
}

export interface Changes {
  /** A version. */
  upgrade?: string;
  scale?: ScaleRequest;
}

export interface Upgrade {
  /** What the nodes will run. It has no patch number where the provider chooses that. */
  version: string;
  /** The control plane, then the workers. The phase itself then waits for each node's version. */
  run(step: Step): Promise<void>;
}

export interface Scaling {
  group: string;
  /** Those of the nodes that the provisioner now counts as the group's. */
  members(nodes: Node[]): Promise<Node[]>;
  run(step: Step): Promise<void>;
}

/** 1.34, v1.34.3 or v1.34.3+k0s.1. */
export const VERSION = /^v?1\.\d+(\.\d+(-(alpha|beta|rc)\.\d+)?([+-]k0s\.\d+)?)?$/;

/** Whatever a distribution appends, as in v1.34.3-eks-113cf36, is left out. */
export function numbersOf(version: string): { minor: number; patch?: number; stage?: string } {
  const [, minor, patch, stage] = /^v?1\.(\d+)(?:\.(\d+)(-(?:alpha|beta|rc)\.\d+)?)?/.exec(version) ?? [];
  return { minor: Number(minor), patch: patch === undefined ? undefined : Number(patch), stage };
}

export const minorOf = (version: string): string => `1.${numbersOf(version).minor}`;

export function isAtVersion(actual: string | undefined, wanted: string): boolean {
  const [a, b] = [numbersOf(actual ?? ''), numbersOf(wanted)];
  return a.minor === b.minor && (b.patch === undefined || (a.patch === b.patch && a.stage === b.stage));
}

export const serverVersion = async (kube: Kube): Promise<string> =>
  (await kube.json<{ gitVersion: string }>({ path: '/version' })).gitVersion;

/** For a wait. An API server may be away for minutes while it is upgraded. */
export const serverBehind = (kube: Kube, version: string): Promise<Pending | undefined> =>
  serverVersion(kube.with({ patienceMs: 0 })).then(
    (running) => (isAtVersion(running, version) ? undefined : pending(`the API server runs ${running}`)),
    (error: unknown) => pending(messageOf(error)),
  );

/** `running` has the version of each part. Some may be there already, after an upgrade that did not finish. */
export function checkUpgrade(running: string[], to: string): void {
  const wanted = numbersOf(to);
  const behind = running.filter((version) => !isAtVersion(version, to));
  if (behind.length === 0) throw new InputError(`upgrade-to is ${to}, which the cluster has already.`);
  for (const version of behind) {
    const { minor, patch = 0 } = numbersOf(version);
    if (minor > wanted.minor || (minor === wanted.minor && patch > (wanted.patch ?? patch)))
      throw new InputError(`upgrade-to is ${to}, which is older than the cluster's ${version}.`);
  }
  const newest = Math.max(...running.map((version) => numbersOf(version).minor));
  if (wanted.minor > newest + 1) {
    throw new InputError(
      `upgrade-to is ${to}, but the cluster has 1.${newest}, and Kubernetes goes up one minor version at a time.`,
    );
  }
}

/** A group's name often starts with the cluster's, which nobody knows beforehand, so its end will do. */
export function chooseGroup<Group extends { name: string }>(groups: Group[], wanted?: string): Group {
  if (groups.length === 0)
    throw new InputError('The scale phase needs a group of workers, and there is none.');
  const exact = groups.filter(({ name }) => name === wanted);
  const [chosen, ...others] =
    exact.length > 0
      ? exact
      : groups.filter(({ name }) => wanted === undefined || name.endsWith(`-${wanted}`));
  if (chosen && others.length === 0) return chosen;
  const given =
    wanted === undefined ? 'The scale phase needs scale-group, which' : `scale-group is "${wanted}", but it`;
  throw new InputError(
    `${given} must name one of: ${summarise(
      groups.map(({ name }) => name),
      10,
    )}.`,
  );
}

export function checkScale(group: string, size: number | undefined, to: number): void {
  if (size === to) throw new InputError(`scale-to is ${to}, which is the size that ${group} has already.`);
}
