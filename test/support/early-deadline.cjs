// Loaded into a command under test. SIGUSR2 makes its time-out, a timer of TEST_DEADLINE_MS, fire at once.
const { setTimeout } = globalThis;

globalThis.setTimeout = (callback, ms, ...args) => {
  if (ms === Number(process.env.TEST_DEADLINE_MS)) process.once('SIGUSR2', () => callback(...args));
  return setTimeout(callback, ms, ...args);
};
// `promisify` looks for a property of it.
Object.defineProperties(globalThis.setTimeout, Object.getOwnPropertyDescriptors(setTimeout));
