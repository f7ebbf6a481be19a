import { driverOf } from '../kube/storage.js';
import type { Step } from '../report/events.js';
import { defaultClass, driverRegistered } from './csi/driver.js';
import { makeVolume } from './csi/volume.js';
import { withProbe } from './probes/probe.js';
import { NO_DATA_PATH, type Phase, type Target } from './runner/phase.js';

export const csi: Phase = { name: 'csi', stage: 2, needs: () => ({ aws: true }), run };

async function run(target: Target, step: Step): Promise<string> {
  const { guest, dataPath } = target;
  const storageClass = await defaultClass(guest, step);
  const placement = await driverRegistered(target, storageClass, step);

  return withProbe(target, 'csi', placement, step, async (probe) => {
    const volume = await makeVolume(target, probe, step);
    if (dataPath) {
      await volume.written();
      await volume.readBack();
    } else {
      step.skip(`writing to the volume and reading it back: ${NO_DATA_PATH}`);
    }
    await volume.remove();
    return `${driverOf(storageClass) ?? storageClass.provisioner} made a volume, ${dataPath ? 'kept the nonce between two pods, ' : ''}and removed it with its claim`;
  });
}
