import { messageOf } from '../base/errors.js';
import { unique } from '../base/lists.js';
import type { ClusterRef } from '../cluster/cluster.js';
import { recordName } from '../identity/names.js';
import type { Kube } from '../kube/client.js';
import { nameOf, NAMESPACES, SECRETS } from '../kube/objects.js';
import { statusOf } from '../kube/transport.js';
import type { Context, Recorder } from '../report/events.js';
import { isQuoted, type Scope } from './evidence.js';
import { sayLeftOut } from './unchecked-text.js';

const SHORTEST_SECRET = 12;
const LONGEST_SECRET = 100_000;
/** Often stored beside a key, and needed in the commands that a diagnosis prints. */
const REGION = /^[a-z]{2}(-[a-z]+)+-\d$/;

/** The Secrets that a command has learnt already, each by its id and version. */
const learnt = new WeakMap<Recorder, Set<string>>();

/**
 * Conceals what the Secrets hold in the namespaces that are quoted from, since a log or an event may
 * repeat it. Returns why they could not all be read. One namespace's text can quote another's Secret,
 * so nothing of the cluster may be quoted then.
 */
export async function concealSecretsOf(
  kube: Kube,
  scope: Scope,
  context: Context,
): Promise<string | undefined> {
  const { recorder } = context;
  const { ref } = scope;
  if (!recorder) return undefined;
  const known = learnt.get(recorder) ?? new Set();
  learnt.set(recorder, known);
  const failures: unknown[] = [];
  const learn = async (namespace: string): Promise<void> => {
    for await (const { items } of kube.pages({ api: SECRETS, namespace }))
      for (const { metadata, data = {} } of items) {
        const version = `${metadata.uid ?? ''} ${metadata.resourceVersion ?? ''}`;
        if (metadata.uid !== undefined && known.has(version)) continue;
        known.add(version);
        // What a user called a secret needs no guessing at.
        const isRecord = ref && metadata.name === recordName(ref.name);
        for (const [key, encoded] of Object.entries(data))
          for (const value of isRecord ? [decoded(encoded)] : secretsIn(key, encoded, ref))
            recorder.conceal(value);
      }
  };
  const namespaces = await kube
    .list({ api: NAMESPACES })
    .catch((error: unknown) => void failures.push(error));
  await Promise.all(
    unique([ref?.namespace ?? 'default', ...(namespaces ?? []).map(nameOf)])
      .filter((namespace) => isQuoted(namespace, scope))
      .map((namespace) => learn(namespace).catch((error: unknown) => failures.push(error))),
  );
  if (failures.length === 0) return undefined;
  const why = messageOf(failures[0]);
  // A cluster that does not answer at all has nothing to leave out.
  if (namespaces ?? statusOf(failures[0])) sayLeftOut(context, why);
  return why;
}

const decoded = (encoded: string): string => Buffer.from(encoded, 'base64').toString();

/** Bootstrap data and kubeconfigs are documents, so their long tokens count on their own too. */
function secretsIn(key: string, encoded: string, ref: ClusterRef | undefined): string[] {
  if (/^namespace$|\.crt$/.test(key) || encoded.length > LONGEST_SECRET) return [];
  const text = decoded(encoded).trim();
  const isPublic = text === ref?.name || REGION.test(text);
  return text.length < SHORTEST_SECRET || isPublic
    ? []
    : [encoded, text, ...(text.match(/(?<![\w+/:.-])[\w+/]{24,}=*/g) ?? [])];
}
