import { describe, expect, test } from '@jest/globals';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { planRelease } from '../../scripts/release/plan.js';
import { ROOT } from '../support/paths.js';
import { start, temporaryFolder } from '../support/processes.js';
import { commitAll, copyOfRepository, shell } from '../support/repository.js';

const REPOSITORY = 'acme/tool';
const aboutOf = (version) => ({
  name: 'tool',
  version,
  repository: { url: `git+https://github.com/${REPOSITORY}.git` },
});
const plan = (tag, more) =>
  planRelease({
    tag,
    tags: [tag],
    repository: REPOSITORY,
    about: aboutOf(tag.slice(1)),
    changelog: `# Changelog\n\n## ${tag.slice(1)}\n\nNew.\n`,
    ...more,
  });

test.each([
  ['v1.0.0-rc.1', 'v1.0.0-rc.1', 'latest', '--prerelease', 'v1'],
  ['v1.0.0-rc.2', 'v1.0.0-rc.2 v1.0.0-rc.1 v1', 'latest', '--prerelease', 'v1'],
  ['v1.0.0', 'v1.0.0 v1.0.0-rc.2 v1', 'latest', '--latest=true', 'v1'],
  ['v1.1.0-rc.1', 'v1.1.0-rc.1 v1.0.0 v1', 'next', '--prerelease', undefined],
  ['v1.0.1', 'v1.1.0-rc.1 v1.0.1 v1.0.0', 'latest', '--latest=true', 'v1'],
  ['v1.0.2', 'v1.1.0 v1.0.2', 'backport', '--latest=false', undefined],
  ['v2.0.0-rc.1', 'v2.0.0-rc.1 v1.1.0', 'next', '--prerelease', 'v2'],
  ['v1.1.1', 'v10.0.0 v1.1.1 v1.1.0', 'backport', '--latest=false', 'v1'],
])('%s among %s is %s on npm, %s on GitHub, and moves %s', (tag, tags, distTag, standing, major) => {
  const steps = plan(tag, { tags: tags.split(' ') });
  expect(steps.npm.join(' ')).toBe(`npm publish --provenance --access public --tag ${distTag}`);
  expect(steps.github).toContain(standing);
  expect(steps['major-tag']?.at(-1).split('/').at(-1)).toBe(major);
});

test("the notes are the version's own section, with links that work on the release's page", () => {
  const changelog =
    '## 1.0.0-rc.10\nLater.\n## 1.0.0-rc.1\r\n\n### Do\n[a](docs/a.md#b) [c](#do) [d](https://example.com/d)\n## 0.9.0\nOld.';
  const files = `https://github.com/${REPOSITORY}/blob/v1.0.0-rc.1`;
  expect(plan('v1.0.0-rc.1', { changelog }).github.at(-1)).toBe(
    `### Do\n[a](${files}/docs/a.md#b) [c](${files}/CHANGELOG.md#do) [d](https://example.com/d)`,
  );
});

test.each([
  ['v1.0', {}, 'neither like'],
  ['v1.0.0', { about: aboutOf('1.0.0-rc.1') }, 'package.json has 1.0.0-rc.1'],
  ['v1.0.0', { tags: [] }, 'Fetch all tags'],
  ['v1.0.0', { repository: 'other/tool' }, 'npm run set-owner'],
  ['v1.0.0', { changelog: '## 1.0.0-rc.1\nNew.' }, 'no text under the heading "## 1.0.0"'],
  ['v1.0.0', { changelog: '## 1.0.0\n\n## 0.9.0\nOld.' }, 'no text under'],
])('%s with %j is refused', (tag, more, message) => expect(() => plan(tag, more)).toThrow(message));

describe('with git and npm', () => {
  async function repository() {
    const [folder, origin] = [temporaryFolder(), temporaryFolder()];
    await shell(`git init -q --bare ${origin}; git init -q; git remote add origin ${origin}`, folder);
    const run = (step, version) =>
      start(process.execPath, [join(ROOT, 'scripts/release/run.js'), step], {
        cwd: folder,
        env: {
          GITHUB_REF_NAME: `v${version}`,
          GITHUB_REPOSITORY: REPOSITORY,
          npm_config_dry_run: 'true',
          npm_config_loglevel: 'notice',
          npm_config_offline: 'true',
          npm_config_registry: 'http://127.0.0.1:9',
        },
      }).ended;
    const tag = async (version) => {
      writeFileSync(join(folder, 'package.json'), JSON.stringify(aboutOf(version)));
      writeFileSync(join(folder, 'CHANGELOG.md'), `## ${version}\nNew.`);
      await commitAll(folder);
      await shell(`git tag v${version}`, folder);
    };
    const versionAtV1 = async () =>
      JSON.parse((await shell('git show v1:package.json', origin)).stdout).version;
    return { run, tag, versionAtV1 };
  }

  test('v1 follows the candidates until 1.0.0, and then only ever a higher release', async () => {
    const { run, tag, versionAtV1 } = await repository();
    for (const [version, expected = version] of [
      ['1.0.0-rc.9'],
      ['1.0.0-rc.10'],
      ['1.0.0'],
      ['1.10.0-rc.1', '1.0.0'],
      ['1.10.0'],
      ['1.9.1', '1.10.0'],
    ]) {
      await tag(version);
      expect(await run('major-tag', version)).toExitWith(0);
      expect(await versionAtV1()).toBe(expected);
    }
  });

  test('npm takes the command for a candidate, and a wrong tag or step fails', async () => {
    const { run, tag } = await repository();
    await tag('1.0.0-rc.1');
    const published = await run('npm', '1.0.0-rc.1');
    expect(published).toExitWith(0);
    expect(published.all).toContain('with tag latest and public access');
    expect(await run('check', '1.0.0-rc.1')).toExitWith(0);
    expect(await run('check', '1.0.0')).toExitWith(1);
    expect(await run('mpn', '1.0.0-rc.1')).toExitWith(1);
  });
});

test('release.yml runs every step, each after the one before and with all tags, and publishes only after ci', () => {
  const jobs = Object.entries(parse(readFileSync(join(ROOT, '.github/workflows/release.yml'), 'utf8')).jobs);
  const names = jobs.map(([name]) => name);
  expect(names).toEqual(['check', 'ci', ...Object.keys(plan('v1.0.0'))]);
  expect(jobs.map(([, { needs }]) => needs)).toEqual([undefined, ...names.slice(0, -1)]);
  for (const [name, { steps }] of jobs.filter(([name]) => name !== 'ci')) {
    expect(steps[0].with['fetch-depth']).toBe(0);
    expect(steps.at(-1).run).toBe(`node scripts/release/run.js ${name}`);
  }
});

test('set-owner leaves the former owner nowhere, changes nothing else, and refuses what is no owner', async () => {
  const folder = await copyOfRepository();
  await commitAll(folder);
  const { repository } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const before = repository.url.split('/').at(-2);
  const setOwner = 'node scripts/set-owner.js';
  const namesBefore = `git grep -nE '${before}.?/cluster' || true`;

  expect((await shell(`${setOwner} a/b || echo $?; git status --porcelain`, folder)).stdout).toBe('2\n');
  expect((await shell(namesBefore, folder)).stdout).toContain('examples/pull-request.yml');
  expect((await shell(`${setOwner} next-1; ${namesBefore}`, folder)).stdout).toBe('');
  expect((await shell(`${setOwner} ${before}; git status --porcelain`, folder)).stdout).toBe('');
});
