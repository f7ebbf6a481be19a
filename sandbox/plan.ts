import type { Release } from './programs.js';

/** What the launcher hands to the sandbox's own process. */
export interface SandboxPlan {
  folder: string;
  programs: string;
  releases: [Release, ...Release[]];
  /** The unpacked programs of real nodes. Absent: nodes are simulated. */
  unpacked?: string;
  crds?: string;
  /** The files with the IAM policies that the command's credentials have. */
  policy?: string[];
  /** The same for the controllers inside a cluster. */
  nodePolicy?: string[];
  delayScale: number;
  command: string[];
}

export const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export const say = (text: string): void => void process.stderr.write(`sandbox: ${text}\n`);
