// A management cluster with no controllers, for tests on a virtual clock.
import { HERE } from './built-account.js';

const isAt = ({ metadata }, { name = metadata.name, namespace = metadata.namespace }) =>
  metadata.name === name && [undefined, namespace].includes(metadata.namespace);

const hasLabels = ({ metadata: { labels = {} } }, selector) =>
  (selector?.split(',') ?? [])
    .map((term) => term.split('='))
    .every(([key, value]) => key in labels && (value ?? labels[key]) === labels[key]);

/** `writes` gets a line for each deletion and patch. */
export function managementWith(...given) {
  let objects = given.flat();
  const list = async ({ api, labels, ...place }) =>
    structuredClone(
      objects.filter((one) => one.kind === api.kind && isAt(one, place) && hasLabels(one, labels)),
    );
  const kube = {
    writes: [],
    list,
    listIfServed: list,
    with: () => kube,
    serves: async () => true,
    get: async (api, { name, namespace }) => (await list({ api, name, namespace }))[0],
    patch: async ({ kind }, { name }) => void kube.writes.push(`patch ${kind} ${name}`),
    async delete({ kind }, place) {
      const found = objects.find((one) => one.kind === kind && isAt(one, place));
      // A Cluster takes its AWSCluster along.
      objects = objects.filter(
        (one) => one !== found && !(kind === 'Cluster' && one.kind === 'AWSCluster' && isAt(one, place)),
      );
      if (found) kube.writes.push(`delete ${kind} ${found.metadata.namespace ?? ''}/${place.name}`);
    },
  };
  return kube;
}

/** The Cluster and the AWSCluster of a cluster in a built account. */
export function objectsOf({ name, subnet }, namespace, spec = {}, annotations = {}) {
  return [
    {
      kind: 'Cluster',
      metadata: { name, namespace, annotations },
      spec: { infrastructureRef: { kind: 'AWSCluster', name } },
    },
    {
      kind: 'AWSCluster',
      metadata: { name, namespace },
      spec: { region: HERE, network: { vpc: { id: subnet.vpcIds[0] } }, ...spec },
    },
  ];
}
