// Writes the files that are made from the source. With --check, it only names those that are out of date.
import { build } from 'esbuild';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { root, SETTINGS } from './bundle.js';
import { compositeAction, javascriptAction } from './generators/actions.js';
import { optionsPage } from './generators/options-page.js';
import { rolesTemplate } from './generators/roles.js';

async function loadSource() {
  const outfile = join(root, '.build', `generate-${process.pid}.mjs`);
  const contents = ['entry/commands/index', 'entry/options/read', 'cleanup/policy', 'provision/policy'].map(
    (path) => `export * from './src/${path}.js';`,
  );
  await build({
    ...SETTINGS,
    stdin: { contents: contents.join('\n'), resolveDir: root },
    outfile,
    splitting: false,
  });
  return import(pathToFileURL(outfile).href).finally(() => rm(outfile));
}

const { ACTION_COMMANDS, rootAction, runCommand, variableFor, cleanupPolicy, provisionPolicy } =
  await loadSource();

const files = {
  'action.yml': javascriptAction(rootAction),
  ...Object.fromEntries(
    ACTION_COMMANDS.map((command) => [`actions/${command.name}/action.yml`, compositeAction(command)]),
  ),
  'docs/options.md': optionsPage([...ACTION_COMMANDS, runCommand, rootAction], variableFor),
  'examples/aws/cleanup-policy.json': JSON.stringify(cleanupPolicy, null, 2),
  'examples/aws/provision-policy.json': JSON.stringify(provisionPolicy, null, 2),
  'examples/aws/roles.yml': rolesTemplate(provisionPolicy, cleanupPolicy),
};

for (const [name, text] of Object.entries(files)) {
  const path = join(root, name);
  const formatted = await format(text, { ...(await resolveConfig(path)), filepath: path });
  if (!process.argv.includes('--check')) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, formatted);
  } else if (formatted !== (await readFile(path, 'utf8').catch(() => ''))) {
    console.error(`${name} is out of date. Run: npm run generate`);
    process.exitCode = 1;
  }
}
