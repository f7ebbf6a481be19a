import { build } from 'esbuild';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export const root = join(import.meta.dirname, '..');

const ENTRY_POINTS = {
  cli: 'src/entry/cli.ts',
  action: 'src/entry/action.ts',
  'root-main': 'src/entry/root-main.ts',
  'root-post': 'src/entry/root-post.ts',
  'eks-token': 'src/entry/eks-token.ts',
  'sandbox-main': 'sandbox/main.ts',
  'sandbox-tool': 'sandbox/tool-main.ts',
};

/** Two packages load megabytes that are never called, which every action would pay for as it starts. */
const trimmed = {
  name: 'trimmed',
  setup({ onResolve, onLoad }) {
    // Neither says that its files have no side effects, so nothing unused could be dropped from them.
    onResolve({ filter: /^\.\.?\/.*\.js$/ }, ({ path, resolveDir }) =>
      /@kubernetes\/client-node|@actions\/core/.test(resolveDir)
        ? { path: join(resolveDir, path), sideEffects: false }
        : undefined,
    );
    // Of the Kubernetes library only the kubeconfig is used, and not the calls that need its fetch.
    onResolve({ filter: /^node-fetch$/ }, ({ resolveDir }) =>
      resolveDir.includes('@kubernetes/client-node')
        ? { path: 'node-fetch', namespace: 'absent' }
        : undefined,
    );
    onLoad({ filter: /./, namespace: 'absent' }, () => ({
      contents: 'export let Headers, AbortError, FetchError; export default undefined;',
    }));
  },
};

export const SETTINGS = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  format: 'esm',
  mainFields: ['module', 'main'],
  // AWS calls are named after their command's class.
  keepNames: true,
  // Bundled CommonJS packages require Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  outExtension: { '.js': '.mjs' },
  plugins: [trimmed],
  logLevel: 'warning',
};

/** Builds every entry point into `folder`, which then runs with no node_modules. */
export async function bundle(folder) {
  // Chunks are named by their content, so old ones would pile up.
  await rm(folder, { recursive: true, force: true });
  const { metafile } = await build({
    ...SETTINGS,
    entryPoints: ENTRY_POINTS,
    outdir: folder,
    splitting: true,
    minify: true,
    legalComments: 'none',
    metafile: true,
  });
  const library = { entryPoints: ['src/entry/library.ts'], outfile: join(folder, 'library.cjs') };
  await build({ ...SETTINGS, ...library, format: 'cjs', banner: {}, outExtension: {} });
  // Loaded only now, since it reads the source with this file's settings.
  const { libraryTypes } = await import('./generators/library-types.js');
  await writeFile(join(folder, 'library.d.cts'), await libraryTypes());
  await writeFile(join(folder, 'licenses.txt'), await licencesOf(Object.keys(metafile.inputs)));
}

async function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = await Promise.all(
    [...folders].sort().map(async (folder) => {
      const { name, version, license } = JSON.parse(
        await readFile(join(root, folder, 'package.json'), 'utf8'),
      );
      const files = (await readdir(join(root, folder)))
        .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
        .sort();
      const texts = await Promise.all(files.map((file) => readFile(join(root, folder, file), 'utf8')));
      return [`${name} ${version} (${license ?? 'see below'})`, ...texts.map((text) => text.trim())].join(
        '\n\n',
      );
    }),
  );
  return `${[...new Set(notices)].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
