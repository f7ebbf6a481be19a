import { isKept, TAG } from '../identity/tags.js';
import type { Metadata } from './objects.js';

/** The keep annotation or label of an object, if it is in force. */
export const keepOn = ({ annotations = {}, labels = {} }: Metadata): string | undefined =>
  [annotations, labels].find((marks) => isKept(marks, Date.now()))?.[TAG.keep];
