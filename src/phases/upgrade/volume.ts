import { STORAGE_CLASSES } from '../../kube/objects.js';
import { defaultClassIn } from '../../kube/storage.js';
import type { Step } from '../../report/events.js';
import { defaultClass, driverRegistered } from '../csi/driver.js';
import { makeVolume } from '../csi/volume.js';
import { withProbe } from '../probes/probe.js';
import type { Target } from '../runner/phase.js';

/** Writes a nonce to a volume before `work`, and reads it afterwards. No pod holds the volume meanwhile. */
export async function withVolume<T>(target: Target, step: Step, work: () => Promise<T>): Promise<T> {
  const { guest, note } = target;
  if (!defaultClassIn(await guest.list({ api: STORAGE_CLASSES }))) {
    step.skip('data on a volume: the cluster has no default StorageClass');
    return work();
  }
  const placement = await driverRegistered(target, await defaultClass(guest, step), step);
  return withProbe(target, 'upgrade-data', placement, step, async (probe) => {
    const volume = await makeVolume(target, probe, step);
    await volume.written();
    const result = await work();
    await volume.readBack();
    await volume.remove();
    note('A volume kept its data');
    return result;
  });
}
