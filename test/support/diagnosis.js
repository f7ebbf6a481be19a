import { expect } from '@jest/globals';

const chainOf = ({ stdout }) => JSON.parse(stdout).diagnoses?.[0].chain.map(({ signature }) => signature);

/**
 * Expects a command to fail with this chain of signatures, and returns its diagnosis and output. On a
 * slow machine its time-out can come before the fault does, so it gets a few tries.
 */
export async function expectChain(command, ...signatures) {
  let ran = await command();
  for (let tries = 1; tries < 4 && String(chainOf(ran)) !== String(signatures); tries++)
    ran = await command();
  expect(ran).toExitWith(1);
  expect(chainOf(ran)).toEqual(signatures);

  // What is printed states the deepest cause, its evidence and the next step.
  const [diagnosis] = JSON.parse(ran.stdout).diagnoses;
  const cause = diagnosis.chain.at(-1);
  const stated = cause
    ? [`Infrastructure fault: ${cause.statement}`, cause.object, `Next: ${cause.nextStep}`]
    : [];
  for (const text of stated) expect(ran.stderr).toContain(text);
  return { ...diagnosis, printed: ran.stderr };
}
