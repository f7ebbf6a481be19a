import outer from '../../jest.config.js';

export default {
  ...outer.projects[0],
  displayName: 'scenarios',
  rootDir: '../..',
  testMatch: ['<rootDir>/test/*/*.scenarios.js'],
  testTimeout: outer.testTimeout,
};
