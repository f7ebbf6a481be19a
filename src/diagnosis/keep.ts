import type { ConnectAws } from '../aws/client.js';
import { chunks, indexBy, present } from '../base/lists.js';
import { formatTime, isKept, TAG } from '../identity/tags.js';
import { kindOf } from '../inventory/kinds/index.js';
import { scanCluster } from '../inventory/scanner.js';
import type { Examined } from './examined.js';

/** Sets the keep tag on a cluster that failed, if that was asked for. Returns until when it is kept. */
export async function keepCluster(
  { clusterName, region, repository, keepOnFailureMs }: Examined,
  connectAws: ConnectAws,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (!keepOnFailureMs) return undefined;
  if (clusterName === undefined || region === undefined)
    throw new Error('keep-on-failure needs cluster-name and a region');

  const aws = connectAws({ region, signal });
  const { selection } = await scanCluster(aws, clusterName, { repository, ignoreKeep: true });
  const own = [...selection.verdicts.values()]
    .filter(
      ({ fate, resource }) =>
        fate === 'selected' && kindOf(resource)?.tagging && resource.state !== 'deleting',
    )
    .map(({ resource }) => resource)
    // A volume of a hosted cluster also names its host, and an interface may be gone in a moment.
    .filter(
      (resource) =>
        !['volume', 'network-interface'].includes(resource.kind) &&
        selection.ownersOf(resource).includes(clusterName),
    );
  if (own.length === 0) throw new Error(`AWS has nothing of ${clusterName} to tag`);

  const until = Date.now() + keepOnFailureMs;
  // A tag that keeps for longer is not shortened.
  const due = own.filter(({ tags }) => !isKept(tags, until));
  for (const [tagging, all] of indexBy(due, (resource) => present([kindOf(resource)?.tagging])))
    for (const batch of chunks(all, 200)) await tagging.add(aws, batch, { [TAG.keep]: formatTime(until) });
  return formatTime(until);
}
