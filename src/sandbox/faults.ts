import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** What the stand-ins can be told to get wrong. */
export const FAULTS = {
  'no-instance-profile': 'The account lacks the instance profiles. It counts only at the start.',
  'no-cloud-controller': 'The cloud controller is never installed, so nodes keep the `uninitialized` taint.',
  'no-default-storage-class': 'The EBS driver comes without a default StorageClass.',
  'silent-load-balancer': 'Load balancers accept connections and never answer.',
  'corrupt-volume': 'A volume that is mounted again holds other data.',
  'leaked-address': "The AWS provider does not release a deleted cluster's Elastic IPs.",
} as const;

export type FaultName = keyof typeof FAULTS;

/** A fault is on while a file of its name is in this folder, so any process can switch it at any time. */
export const faultsFolderOf = (sandboxFolder: string): string => join(sandboxFolder, 'faults');

export const isFaultOn = (sandboxFolder: string, fault: FaultName): boolean =>
  existsSync(join(faultsFolderOf(sandboxFolder), fault));
