import outer from '../../jest.config.js';

export default {
  ...outer.projects[0],
  displayName: 'act',
  rootDir: '../..',
  testMatch: ['<rootDir>/test/workflows/*.scenarios.js'],
  testTimeout: outer.testTimeout,
};
