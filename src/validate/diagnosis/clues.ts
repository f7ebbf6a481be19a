import { present } from '../../base/lists.js';
import { clusterOfEtcdClaim } from '../../identity/tags.js';
import { HOSTED_CONTROL_PLANES } from '../../kube/cluster-api.js';
import {
  nameOf,
  pathOf,
  unmet,
  type Claim,
  type KubeObject,
  type Node,
  type Pod,
  type Service,
} from '../../kube/objects.js';
import { warningAbout } from '../probe-pods.js';
import type { ClusterApiObject, Evidence, Scene } from './evidence.js';

export interface Clue {
  object: string;
  evidence: string;
}

export const clue = (object: KubeObject, evidence: string): Clue => ({
  object: `${object.kind ?? ''} ${pathOf(object)}`,
  evidence,
});

export const ofKind = ({ objects }: Scene, kind: string): ClusterApiObject[] =>
  objects.filter((object) => object.kind === kind);

export const isDeleting = (scene: Scene): boolean =>
  ofKind(scene, 'Cluster').some(({ metadata }) => metadata.deletionTimestamp);

/** The host's evidence, if the cluster is hosted: its control plane depends on the host's controllers. */
export const hostOf = (scene: Scene): Evidence | undefined =>
  ofKind(scene, HOSTED_CONTROL_PLANES.kind).length > 0 ? scene.management : undefined;

export const places = (scene: Scene): Evidence[] => present([scene.guest, hostOf(scene)]);

/** Cluster API objects with a condition whose message matches. */
export const inConditions = (
  scene: Scene,
  pattern: RegExp,
  kinds = ['AWSCluster', 'AWSMachine', 'AWSMachinePool'],
): Clue[] =>
  kinds
    .flatMap((kind) => ofKind(scene, kind))
    .flatMap((object) => {
      const found = object.status?.conditions?.find(({ message = '' }) => pattern.test(message));
      return found ? clue(object, found.message ?? '') : [];
    });

/** One that is being deleted is an earlier run's, and its warnings are out of date. */
const isProbe = ({ metadata }: KubeObject): boolean =>
  metadata.namespace?.startsWith('cluster-e2e-') === true && !metadata.deletionTimestamp;

/** The probes' claims, and a hosted control plane's, that have no volume yet. Other people's say nothing of ours. */
export const unboundClaims = (scene: Scene, place: Evidence): Claim[] =>
  place.claims.filter(
    (claim) =>
      claim.status?.phase === 'Pending' &&
      (place === scene.guest ? isProbe(claim) : clusterOfEtcdClaim(claim.metadata.name) === scene.ref?.name),
  );

export const unaddressedServices = (scene: Scene, place: Evidence): Service[] =>
  place.services.filter(
    (service) =>
      service.spec?.type === 'LoadBalancer' &&
      !service.status?.loadBalancer?.ingress &&
      (place === scene.guest
        ? isProbe(service)
        : service.metadata.name === `kmc-${scene.ref?.name ?? ''}-lb`),
  );

/** Claims and Services that are still waiting, and whose latest warning matches. */
export const inWarnings = (scene: Scene, pattern: RegExp): Clue[] =>
  places(scene).flatMap((place) =>
    [...unboundClaims(scene, place), ...unaddressedServices(scene, place)].flatMap((object) => {
      const warning = warningAbout(object, place.warnings) ?? '';
      return pattern.test(warning) ? clue(object, warning) : [];
    }),
  );

/** An error of AWS, wherever a controller reports it. */
export const fromAws =
  (pattern: RegExp) =>
  (scene: Scene): Clue[] => [...inConditions(scene, pattern), ...inWarnings(scene, pattern)];

/** The same for a deletion, with what AWS still lists. */
export const whileDeleting =
  (pattern: RegExp) =>
  (scene: Scene): Clue[] =>
    inConditions(scene, pattern).map(({ object, evidence }) => ({
      object,
      evidence: present([
        evidence,
        scene.inAws.length > 0 && `AWS still lists: ${scene.inAws.slice(0, 12).join('; ')}`,
      ]).join('\n'),
    }));

/** What runs on the host's network in any cluster, and is no CNI. */
const USUAL_HOST_PODS =
  /^(etcd|kube-(apiserver|controller-manager|scheduler|proxy|vip))|cloud-controller|csi/;

/** Whether no node has a pod network, and nothing is on its way to give them one. Any CNI starts on the host's network. */
export function lacksCni({ nodes, pods, daemonSets, unread }: Evidence): boolean {
  const mayBeCni = (name: string, spec: Pod['spec']): boolean =>
    (spec?.volumes ?? []).some(({ hostPath }) => hostPath?.path.includes('/cni')) ||
    (spec?.hostNetwork === true && !USUAL_HOST_PODS.test(name));
  return (
    unread.length === 0 &&
    haveNoNetwork(nodes) &&
    !daemonSets.some((set) => mayBeCni(nameOf(set), set.spec?.template.spec)) &&
    !pods.some((pod) => mayBeCni(nameOf(pod), pod.spec))
  );
}

export const haveNoNetwork = (nodes: Node[]): boolean =>
  nodes.length > 0 && nodes.every((node) => unmet(node, 'Ready')?.includes('NetworkPluginNotReady'));
