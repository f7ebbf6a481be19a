import { KubeConfig } from '@kubernetes/client-node';
import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { InputError, systemCodeOf } from '../base/errors.js';
import { present } from '../base/lists.js';

/** Reads a kubeconfig file, or a list of them as `KUBECONFIG` may hold, and hides the secrets in it. */
export function loadKubeconfig(paths: string, hide: (secret: string) => void): KubeConfig {
  const files = present(paths.split(delimiter)).filter((path) => existsSync(path));
  if (files.length === 0) {
    // Text that is no path may be the kubeconfig itself, which must not be printed.
    if (/[\n{]/.test(paths) || paths.length > 1024)
      throw new InputError('A kubeconfig is given by its path, not by its content.');
    throw new InputError(`The kubeconfig ${paths} does not exist.`);
  }

  const merged = new KubeConfig();
  merged.loadFromOptions({ clusters: [], users: [], contexts: [], currentContext: '' });
  for (const file of files) {
    const config = readFile(file);
    // As with kubectl, the first file to define a name wins.
    const fresh = <T extends { name: string }>(items: T[], known: T[]): T[] =>
      items.filter(({ name }) => !known.some((item) => item.name === name));
    merged.clusters.push(...fresh(config.clusters, merged.clusters));
    merged.users.push(...fresh(config.users, merged.users));
    merged.contexts.push(...fresh(config.contexts, merged.contexts));
    merged.currentContext ||= config.currentContext;
  }
  hideSecrets(merged, hide);

  if (!merged.currentContext || !merged.getCurrentCluster()) {
    const names = merged.contexts.map(({ name }) => name).join(', ') || 'none';
    throw new InputError(
      `The kubeconfig ${paths} has no usable current-context. Its contexts are: ${names}.`,
    );
  }
  return merged;
}

function readFile(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file);
    return config;
  } catch (error) {
    // The parser's own message quotes the lines around the mistake, which may hold a key.
    const line = (error as { mark?: { line: number } }).mark?.line;
    const cause =
      systemCodeOf(error) ?? (line === undefined ? 'it is not a kubeconfig' : `bad YAML at line ${line + 1}`);
    throw new InputError(`The kubeconfig ${file} cannot be read: ${cause}.`);
  }
}

/** Reads a kubeconfig that came from a Secret, and hides the secrets in it. */
export function parseKubeconfig(text: string, hide: (secret: string) => void): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromString(text);
  } catch {
    throw new Error("The cluster's kubeconfig Secret does not hold a kubeconfig.");
  }
  hideSecrets(config, hide);
  return config;
}

/** Only keys and tokens: masking the whole file would also hide every line like "kind: Config". */
function hideSecrets({ users }: KubeConfig, hide: (secret: string) => void): void {
  for (const secret of present(users.flatMap(({ token, keyData, password }) => [token, keyData, password])))
    hide(secret);
}
