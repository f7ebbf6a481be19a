import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { writePrivateFile } from '../../src/base/folders.js';
import { serveLogs } from '../kubernetes/simulated-logs.js';
import { startSimulatedNode } from '../kubernetes/simulated-node.js';
import { startCluster, type Sandbox } from '../sandbox.js';
import type { Invocation, ToolOutput } from './tool.js';

const PREFIX = 'kind-';
const NAME = /^[a-z0-9.-]{1,50}$/;

/** `kind create cluster`, `delete cluster`, `get clusters` and `get kubeconfig`. Its one node is always simulated. */
export async function kind(sandbox: Sandbox, { args, env, cwd }: Invocation): Promise<ToolOutput> {
  const text = { type: 'string' } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { name: text, kubeconfig: text, wait: text, image: text },
  });
  const { name = 'kind', kubeconfig = env.KUBECONFIG ?? '' } = values;
  const path = resolve(cwd, kubeconfig);
  const existing = sandbox.clusters.get(PREFIX + name);

  switch (positionals.join(' ')) {
    case 'create cluster': {
      if (!NAME.test(name)) throw new Error(`'${name}' is not a valid cluster name`);
      if (existing)
        throw new Error(
          `failed to create cluster: node(s) already exist for a cluster with the name "${name}"`,
        );
      const { plane, manager } = await startCluster(sandbox, { name: PREFIX + name });
      await startSimulatedNode(
        manager,
        {
          name: `${name}-control-plane`,
          labels: {},
          taints: [],
          hasCloudProvider: false,
          hasCni: true,
          kubeletRoot: '/var/lib/kubelet',
        },
        await serveLogs(plane, () => false),
      );
      await writePrivateFile(path, plane.kubeconfig);
      return { stderr: `Creating cluster "${name}" ...\nSet kubectl context to "${PREFIX}${name}"\n` };
    }
    case 'delete cluster':
      await existing?.plane.stop();
      // kind takes the cluster out of the file, and leaves the file.
      if (existsSync(path) && (await readFile(path, 'utf8')) === existing?.plane.kubeconfig)
        await writePrivateFile(path, 'apiVersion: v1\nkind: Config\n');
      return { stderr: `Deleting cluster "${name}" ...\n` };
    case 'get clusters': {
      const names = [...sandbox.clusters.keys()]
        .filter((key) => key.startsWith(PREFIX))
        .map((key) => `${key.slice(PREFIX.length)}\n`);
      return names.length > 0 ? { stdout: names.join('') } : { stderr: 'No kind clusters found.\n' };
    }
    case 'get kubeconfig':
      if (!existing) throw new Error(`could not locate any control plane nodes for cluster named '${name}'`);
      return { stdout: existing.plane.kubeconfig };
    default:
      throw new Error(`the sandbox's kind has no command "${positionals.join(' ')}"`);
  }
}
