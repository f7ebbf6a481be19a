import { afterAll, expect } from '@jest/globals';
import { removeTemporaryFolders } from './processes.js';

afterAll(removeTemporaryFolders);

expect.extend({
  /** Shows everything that the program printed when it ended otherwise. */
  toExitWith: ({ code, signal, all }, expected) => ({
    pass: code === expected,
    message: () => `Expected exit code ${expected}, but it ended with ${code ?? signal}:\n${all}`,
  }),
});
