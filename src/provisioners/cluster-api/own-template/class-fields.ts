import { isRecord } from '../../../base/records.js';
import { fieldAt, type Manifest } from '../../../kube/objects.js';

const listAt = (data: unknown, path: string): unknown[] => [fieldAt(data, path) ?? []].flat();

export const classNameOf = (cluster: Manifest | undefined): unknown =>
  fieldAt(cluster, 'spec.topology.class') ?? fieldAt(cluster, 'spec.topology.classRef.name');

export const infrastructureRefOf = (clusterClass: Manifest): unknown =>
  fieldAt(clusterClass, 'spec.infrastructure.ref') ??
  fieldAt(clusterClass, 'spec.infrastructure.templateRef');

export const controlPlaneRefOf = (clusterClass: unknown): unknown =>
  fieldAt(clusterClass, 'spec.controlPlane.ref') ?? fieldAt(clusterClass, 'spec.controlPlane.templateRef');

/**
 * A field of the AWSCluster or control plane that a ClusterClass will make from its template, after the class's patches.
 * Undefined if it is not set, or if only Cluster API can work it out.
 */
export function patchedField(template: Manifest, path: string, objects: Manifest[]): unknown {
  const cluster = objects.find((object) => classNameOf(object) !== undefined);
  const clusterClass = objects.find(
    ({ kind, metadata }) => kind === 'ClusterClass' && metadata.name === classNameOf(cluster),
  );
  const isUsed = (ref: unknown): boolean =>
    fieldAt(ref, 'kind') === template.kind && fieldAt(ref, 'name') === template.metadata.name;
  if (!clusterClass || ![infrastructureRefOf(clusterClass), controlPlaneRefOf(clusterClass)].some(isUsed))
    return undefined;

  const variable = (reference: string): unknown => {
    const [name, ...inside] = reference.split('.');
    const named = (holder: unknown, list: string): unknown =>
      listAt(holder, list).find((entry) => fieldAt(entry, 'name') === name);
    const value =
      fieldAt(named(cluster, 'spec.topology.variables'), 'value') ??
      fieldAt(named(clusterClass, 'spec.variables'), 'schema.openAPIV3Schema.default');
    return inside.length > 0 ? fieldAt(value, inside.join('.')) : value;
  };

  const full = `spec.template.spec.${path}`;
  let value = fieldAt(template, full);
  for (const patch of listAt(clusterClass, 'spec.patches').filter(isRecord)) {
    if (patch.external !== undefined) value = undefined;
    const operations = listAt(patch, 'definitions')
      .filter((definition) => fieldAt(definition, 'selector.kind') === template.kind)
      .flatMap((definition) => listAt(definition, 'jsonPatches'));
    for (const operation of operations) {
      const target = String(fieldAt(operation, 'path')).slice(1).replaceAll('/', '.');
      if (!`${full}.`.startsWith(`${target}.`)) continue;
      const from = fieldAt(operation, 'valueFrom.variable');
      const given = typeof from === 'string' ? variable(from) : fieldAt(operation, 'value');
      const patched = target === full ? given : fieldAt(given, full.slice(target.length + 1));
      value = patch.enabledIf === undefined ? patched : undefined;
    }
  }
  return value;
}
