import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, start, temporaryFolder } from './processes.js';

/** Waits until a cluster's objects of one kind pass a check, or as JSON match a pattern. Resolves with them. */
export function shows(box, kubeconfig, kind, check) {
  const passes = check instanceof RegExp ? (items) => check.test(JSON.stringify(items)) : check;
  const args = ['--kubeconfig', kubeconfig, 'get', kind, '--all-namespaces', '-o', 'json'];
  return eventually(async () => {
    const { code, stdout } = await start('kubectl', args, { env: box.env }).ended;
    const items = code === 0 && JSON.parse(stdout).items;
    // Asking more often would slow down what is awaited.
    return items && passes(items) ? items : sleep(400);
  }).catch((cause) => {
    throw new Error(`The ${kind} never showed ${check}`, { cause });
  });
}

function saved(kubeconfig) {
  const path = join(temporaryFolder(), 'kubeconfig');
  writeFileSync(path, kubeconfig);
  return path;
}

/** The kubeconfig of the sandbox's one kind cluster. */
export const kindKubeconfig = async (box) =>
  saved((await box.sh('kind get kubeconfig --name "$(kind get clusters)"')).all);

/** The kubeconfig of a management cluster's one Cluster, which `provision` has not handed over. */
export async function guestKubeconfig(box, management) {
  const isKubeconfig = ({ metadata }) => metadata.name.endsWith('-kubeconfig');
  const secrets = await shows(box, management, 'secrets', (items) => items.some(isKubeconfig));
  return saved(Buffer.from(secrets.find(isKubeconfig).data.value, 'base64'));
}
