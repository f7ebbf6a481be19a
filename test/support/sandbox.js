import { test } from '@jest/globals';
import { whyNoRealNodes } from '../../sandbox/programs.js';

export * from './open-sandbox.js';

/** `test`, or a skipped one whose name says why. */
export const testUnless = (whyNot) =>
  whyNot ? (name, body) => test.skip(`${name} (skipped: ${whyNot})`, body) : test;

export const testOnRealNodes = testUnless(whyNoRealNodes() && `no real nodes here, as ${whyNoRealNodes()}`);
