import { ControlPlane } from '../../sandbox/kubernetes/control-plane.js';
import { installPrograms } from '../../sandbox/programs.js';
import { temporaryFolder } from './processes.js';

/** A real control plane on loopback, with no nodes and no stand-ins. */
export async function startBarePlane() {
  const { signal } = new AbortController();
  const programs = await installPrograms({ signal, say: () => {} });
  const plane = await ControlPlane.start({
    name: 'bare',
    programs,
    folder: temporaryFolder(),
    address: '127.0.0.1',
    signal,
  });
  return { plane, kube: plane.kube.with({ patienceMs: 60_000 }) };
}
