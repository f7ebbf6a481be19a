import { expect } from '@jest/globals';

expect.extend({
  /** Shows everything that the program printed when it ended otherwise. */
  toExitWith: ({ code, signal, all }, expected) => ({
    pass: code === expected,
    message: () => `Expected exit code ${expected}, but it ended with ${code ?? signal}:\n${all}`,
  }),
});
