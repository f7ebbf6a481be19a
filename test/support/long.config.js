import outer from '../../jest.config.js';

const { projects, ...settings } = outer;

export default {
  ...settings,
  ...projects[0],
  displayName: 'long',
  rootDir: '../..',
  testMatch: ['<rootDir>/test/long/**/*.test.js'],
};
