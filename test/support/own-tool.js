import { expect } from '@jest/globals';
import { serve } from './github.js';

/**
 * A user's tool, played by the test. `work` gets each command's name and environment, and may return its exit code.
 * `command(name)` is the shell command that calls it.
 */
export async function playTool(work) {
  const [calls, errors] = [[], []];
  const server = await serve(async ({ url, body }) => {
    const [name, env] = [url.slice(1), JSON.parse(body)];
    calls.push({ name, env });
    const code = await Promise.resolve(work[name]?.(env)).catch((error) => errors.push(error));
    return [200, String(typeof code === 'number' ? code : 0)];
  });
  const call = (name) =>
    `fetch("${server.url}/${name}", { method: "POST", body: JSON.stringify(process.env) }).then((answer) => answer.json()).then(process.exit)`;
  return {
    calls,
    command: (name) => `"${process.execPath}" -e '${call(name)}'`,
    close() {
      server.close();
      expect(errors).toEqual([]);
    },
  };
}
