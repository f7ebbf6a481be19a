import { indexBy, present, unique } from '../base/lists.js';
import { isSuitePrefix } from '../identity/names.js';
import {
  clusterInKey,
  kubernetesClusterKey,
  NAMED_FOR,
  ownersOf,
  providerClusterKey,
  TAG,
} from '../identity/tags.js';
import { isCore, isEksCluster, isVpc, type Resource } from './resource.js';

/** A second name of a cluster, and the resource that shows the two to be one. */
export interface Alias {
  name: string;
  proof: Resource;
}

/** Whether all that makes a name a living cluster lies with one of the `anchors`, so that no namesake is meant as well. */
export const liesWith = (anchors: Resource[], core: Resource[]): boolean =>
  core.every((one) =>
    anchors.some(
      (anchor) => one === anchor || (one.vpcIds ?? [one.id]).some((vpc) => anchor.vpcIds?.includes(vpc)),
    ),
  );

/** Finds the clusters that EKS knows by another name than their maker does. */
export function readAliases(evidence: Resource[]): Map<string, Alias> {
  const cores = indexBy(evidence.filter(isCore), ({ tags }) => ownersOf(tags));
  const isProviders = (name: string): boolean =>
    (cores.get(name) ?? []).some(
      (one) => isEksCluster(one) && one.tags[providerClusterKey(name)] === 'owned',
    );

  // A suite puts one name on all its clusters, and naming one of them must not take the others.
  const tagged = indexBy(
    evidence.filter((one) => isEksCluster(one) || isVpc(one)),
    ({ tags }) => present([tags[TAG.cluster]]),
  );
  const isAlone = (own: string, ours: string): boolean =>
    !ours.endsWith('-suite-') &&
    (tagged.get(ours) ?? []).every(({ tags }) =>
      ownersOf(tags).every((name) => name === own || name === ours),
    );

  const proposed = evidence.flatMap((proof) => {
    const { id, tags } = proof;
    const [own, ours] = [tags[NAMED_FOR], tags[TAG.cluster]];
    if (isEksCluster(proof))
      return own && ours && own !== ours && !isSuitePrefix(ours) && isAlone(own, ours)
        ? { alias: own, name: ours, proof }
        : [];
    // The AWS provider tags its subnets with the Cluster's name, and for the cloud controller with EKS's.
    const names = id.startsWith('subnet-') ? unique(present(Object.keys(tags).map(clusterInKey))) : [];
    const [name, rival] = names.filter((one) => tags[providerClusterKey(one)] === 'owned');
    if (name === undefined || rival !== undefined) return [];
    const isDerived = (alias: string): boolean =>
      /^[a-z0-9-]+_(.+)$/.exec(alias)?.[1] === `${name.replaceAll('.', '_')}-control-plane`;
    // A cluster that is not in EKS gives the cloud controller its own name, and then any other is a borrower's.
    const isOwner = (alias: string): boolean =>
      tags[kubernetesClusterKey(alias)] === 'owned' &&
      !(kubernetesClusterKey(name) in tags) &&
      (cores.get(alias)?.some(isEksCluster) ? isProviders(alias) : /^[a-z0-9-]+_/.test(alias));
    return names
      .filter((alias) => alias !== name && (isDerived(alias) || isOwner(alias)))
      .map((alias) => ({ alias, name, proof }));
  });

  const aliases = new Map<string, Alias>();
  for (const [alias, [first, ...others]] of indexBy(proposed, (one) => [one.alias])) {
    const isAgreed = others.every(({ name }) => name === first?.name);
    const proofs = present([first, ...others]).map(({ proof }) => proof);
    if (first && isAgreed && liesWith(proofs, cores.get(alias) ?? [])) aliases.set(alias, first);
  }
  return aliases;
}
