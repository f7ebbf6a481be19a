import * as z from 'zod';
import { present } from '../base/lists.js';

/** A cluster that outlives its job, and the commands that a person then needs. */
export const keptSchema = z.object({
  cluster: z.string(),
  until: z.string(),
  connect: z.string().optional(),
  extend: z.string(),
  cleanup: z.string(),
});
export type Kept = z.infer<typeof keptSchema>;

export const commandsOf = ({ connect, extend, cleanup }: Kept): string[] =>
  present([connect, extend, cleanup]);

export const describeKept = (kept: Kept): string =>
  [`${kept.cluster} is kept until ${kept.until}. From any machine:`, ...commandsOf(kept)].join('\n  ');
