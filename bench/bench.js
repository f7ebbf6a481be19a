import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FIXTURE_KEY, Fixtures, REPOSITORY } from '../test/support/fixtures.js';
import { BUILD } from '../test/support/paths.js';
import { start } from '../test/support/processes.js';

const AS_AWS = { delayScale: 1, latencyMs: 50, rateLimits: true };
const AT_ONCE = { delayScale: 0, latencyMs: 0, rateLimits: false };

/** An account that is filled at once, and behaves as AWS does while a program is measured against it. */
export class Bench {
  constructor(gateway, folder, startPlane) {
    Object.assign(this, { gateway, folder, startPlane, make: new Fixtures(gateway.url) });
    const quotas = { addresses: 1e6, vpcs: 1e6, natGatewaysPerZone: 1e6, classicLoadBalancers: 1e6 };
    Object.assign(gateway.settings, AT_ONCE, { quotas });
  }

  /** Of all that is in the account. */
  async ids() {
    return Object.keys(await this.make.whole());
  }

  /** What `run` gives, and how many resources went. */
  async measure(file, args, settings) {
    const before = (await this.ids()).length;
    const ran = await this.run(file, args, settings);
    return { ...ran, removed: before - (await this.ids()).length };
  }

  /** Wall time from start to exit, and calls received (throttled ones too). */
  async run(file, args, settings = {}) {
    let calls = 0;
    // CloudFormation calls with its caller's key, but not through an SDK.
    this.gateway.intercept = ({ accessKey, headers }) =>
      void (calls += Number(accessKey !== FIXTURE_KEY && 'user-agent' in headers));
    Object.assign(this.gateway.settings, AS_AWS, settings);

    const started = performance.now();
    const env = {
      AWS_ENDPOINT_URL: this.gateway.url,
      AWS_REGION: 'us-east-1',
      GITHUB_REPOSITORY: REPOSITORY,
    };
    const ran = await start(file, args, { env, input: '' }).ended;
    const seconds = (performance.now() - started) / 1000;

    Object.assign(this.gateway.settings, AT_ONCE);
    return { ...ran, seconds, calls };
  }

  /** Runs the built command, and throws unless it leaves exactly the resources in `expected`. */
  async cleanup(args, expected, settings) {
    const [command, megabytes] = this.watchedCommand();
    const ran = await this.measure(process.execPath, [...command, 'cleanup', ...args], settings);
    const left = await this.ids();
    if (ran.code !== 0 || left.sort().join() !== expected.toSorted().join())
      throw new Error(`The account is not as it should be:\n${ran.all.slice(-3000)}`);
    return { ...ran, megabytes: megabytes() };
  }

  /** Node's arguments for the built command, and a way to read its peak memory afterwards. */
  watchedCommand() {
    const peak = join(this.folder, 'peak');
    const recordPeak = `import fs from'node:fs';process.on('exit',()=>fs.writeFileSync(${JSON.stringify(peak)},''+process.resourceUsage().maxRSS))`;
    const preload = `--import=data:text/javascript,${encodeURIComponent(recordPeak)}`;
    return [[preload, join(BUILD, 'cli.mjs')], () => Number(readFileSync(peak, 'utf8')) / 1024];
  }
}
