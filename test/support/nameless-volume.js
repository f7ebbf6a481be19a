import { randomUUID } from 'node:crypto';
import { manifest, VOLUMES } from '../../src/kube/objects.js';

/** A detached volume, as a driver with no cluster id leaves it. Returns its id. */
export async function claimNamelessVolume(
  kube,
  make,
  { uid = randomUUID(), name = `pvc-${uid}`, claim = name, tags } = {},
) {
  const volumeHandle = await make.csiVolume('data', { CSIVolumeName: name, ...tags });
  const spec = {
    capacity: { storage: '1Gi' },
    accessModes: ['ReadWriteOnce'],
    claimRef: { namespace: 'default', name: claim, uid },
    csi: { driver: 'ebs.csi.aws.com', volumeHandle },
  };
  await kube.apply(manifest(VOLUMES, { name }, { spec }));
  return volumeHandle;
}
