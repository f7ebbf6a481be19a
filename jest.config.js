import { availableParallelism } from 'node:os';

const common = {
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': '<rootDir>/test/support/transform.cjs' },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  modulePathIgnorePatterns: ['<rootDir>/.build/'],
  setupFiles: ['<rootDir>/test/support/isolate.js'],
  setupFilesAfterEnv: ['<rootDir>/test/support/matchers.js'],
};

export default {
  // The slow tests spend much of their time waiting.
  maxWorkers: availableParallelism() > 2 ? 4 : 3,
  testSequencer: '<rootDir>/test/support/longest-first.cjs',
  // Only a guard against hangs: no test asserts on speed.
  testTimeout: 600_000,
  globalSetup: '<rootDir>/test/support/set-up.js',
  globalTeardown: '<rootDir>/test/support/tear-down.js',
  projects: [
    { ...common, displayName: 'quick', testMatch: ['<rootDir>/test/quick/**/*.test.js'] },
    { ...common, displayName: 'commands', testMatch: ['<rootDir>/test/commands/**/*.test.js'] },
    { ...common, displayName: 'aws', testMatch: ['<rootDir>/test/aws/**/*.test.js'] },
    { ...common, displayName: 'workflows', testMatch: ['<rootDir>/test/workflows/**/*.test.js'] },
    { ...common, displayName: 'sandbox', testMatch: ['<rootDir>/test/sandbox/**/*.test.js'] },
  ],
};
