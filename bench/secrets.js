import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { BUILD } from '../test/support/paths.js';
import { start } from '../test/support/processes.js';

/** As long as a 2,048-bit RSA key, and with the first bytes that all of them share. */
function pemKey() {
  const body = `MIIEvQIBADANBgkqhkiG9w0BAQEFAASC${randomBytes(1194).toString('base64')}`;
  return `-----BEGIN PRIVATE KEY-----\n${body.match(/.{1,64}/g).join('\n')}\n-----END PRIVATE KEY-----\n`;
}

/** Runs `validate` with a report, and returns the user and system time of its process. */
async function cpuSeconds(folder, flags, expectedCode) {
  const usage = join(folder, 'usage');
  const record = `import fs from'node:fs';process.on('exit',()=>fs.writeFileSync(${JSON.stringify(usage)},JSON.stringify(process.resourceUsage())))`;
  const ran = await start(process.execPath, [
    `--import=data:text/javascript,${encodeURIComponent(record)}`,
    ...[join(BUILD, 'cli.mjs'), 'validate', ...flags, '--report-dir', join(folder, 'report')],
  ]).ended;
  if (ran.code !== expectedCode) throw new Error(ran.all.slice(-3000));
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usage, 'utf8'));
  const seconds = (userCPUTime + systemCPUTime) / 1e6;
  return { seconds, figure: `${seconds.toFixed(1)} CPU s, ${(maxRSS / 1024).toFixed(0)} MB` };
}

/** `validate` against a real control plane with more and more Secrets, of which an Event quotes one. */
export async function* secrets({ folder, startPlane }) {
  const plane = await startPlane();
  try {
    const kube = plane.kube.with({ patienceMs: 60_000 });
    const make = (kind, name, fields) =>
      kube.create({ apiVersion: 'v1', kind, metadata: { name, namespace: 'default' }, ...fields });
    const flags = ['--kubeconfig', plane.kubeconfigPath, '--phases', 'hollow-nodes', '--hollow-nodes', '1'];
    let made = 0;
    for (const count of [100, 1000, 10_000]) {
      const keys = Array.from({ length: count - made }, pemKey);
      await pLimit(16).map(keys, (key) =>
        make('Secret', `key-${made++}`, { stringData: { 'tls.key': key } }),
      );
      const line = keys.at(-1).split('\n')[5];
      const involvedObject = { kind: 'Pod', name: 'one', namespace: 'default' };
      await make('Event', `event-${count}`, { involvedObject, message: `bad line ${line}` });

      const { seconds, figure } = await cpuSeconds(folder, flags, 0);
      const events = readFileSync(join(folder, 'report/cluster/events.txt'), 'utf8');
      if (events.includes(line) || !events.includes('bad line ***'))
        throw new Error(`Not hidden:\n${events}`);
      const target = count === 10_000 && { target: 'under 5 CPU s', isMet: seconds < 5 };
      yield { figure: `${count} Secrets: ${figure}`, ...target };
    }
  } finally {
    await plane.stop();
  }
}

/** `validate` on a JUnit file whose one failure repeats the start of something that is searched for. */
export async function* repeatedText({ folder }) {
  const file = join(folder, 'results.xml');
  for (const text of ['websocket.Dial ', '-----BEGIN PRIVATE KEY----- ', 'eyJ-', '\u009b;#']) {
    const long = text[0] === '\u009b' ? text + ';#'.repeat(30_000) : text.repeat(30_000);
    writeFileSync(
      file,
      `<testsuite><testcase name="${long}"><failure message="${long}"/></testcase></testsuite>`,
    );
    const { seconds, figure } = await cpuSeconds(
      folder,
      ['--phases', 'conformance', '--conformance-results', file],
      1,
    );
    yield {
      figure: `${encodeURI(text)} 30,000 times: ${figure}`,
      target: 'under 2 CPU s',
      isMet: seconds < 2,
    };
  }
}
