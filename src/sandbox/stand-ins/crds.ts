import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { MINUTE } from '../../base/duration.js';
import { pending, waitFor, withDeadline } from '../../base/wait.js';
import type { Kube } from '../../kube/client.js';
import { api, manifest, type Api, type Manifest } from '../../kube/objects.js';

const CRDS = api('apiextensions.k8s.io/v1', 'CustomResourceDefinition');

/** Installs CRDs for these kinds: upstream's if there is a folder of them, or else ones that accept anything. */
export async function installCrds(
  kube: Kube,
  kinds: Api[],
  upstream: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  for (const kind of kinds)
    await kube.apply(upstream === undefined ? openCrd(kind) : await upstreamCrd(kind, upstream));
  const served = async (): Promise<unknown> =>
    (await Promise.all(kinds.map((kind) => kube.serves(kind)))).every(Boolean)
      ? true
      : pending('not yet served');
  await withDeadline(signal, MINUTE, (waiting) =>
    waitFor('the CRDs', served, { signal: waiting }, { intervalMs: 100 }),
  );
}

function namesOf({ apiVersion, kind }: Api): { group: string; version: string; plural: string } {
  const [group = '', version = ''] = apiVersion.split('/');
  return { group, version, plural: `${kind.toLowerCase()}s` };
}

function openCrd(kind: Api): Manifest {
  const { group, version, plural } = namesOf(kind);
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: version, served: true, storage: true, subresources: { status: {} }, schema }];
  return manifest(
    CRDS,
    { name: `${plural}.${group}` },
    { spec: { group, scope: 'Namespaced', names: { kind: kind.kind, plural }, versions } },
  );
}

const parsed = new Map<string, Manifest>();

/** Upstream names each file `<group>_<plural>.yaml`. Of several releases, the one that has the version is taken. */
async function upstreamCrd(kind: Api, folder: string): Promise<Manifest> {
  const { group, version, plural } = namesOf(kind);
  const name = `${group}_${plural}.yaml`;
  for (const file of (await readdir(folder, { recursive: true })).filter(
    (path) => path === name || path.endsWith(`/${name}`),
  )) {
    const path = join(folder, file);
    const text = await readFile(path, 'utf8');
    if (!new RegExp(`^ {2}[ -] name: ${version}$`, 'm').test(text)) continue;
    const crd = parsed.get(path) ?? (parse(text) as Manifest);
    parsed.set(path, crd);
    return crd;
  }
  throw new Error(`${folder} has no file ${name} with version ${version}.`);
}
