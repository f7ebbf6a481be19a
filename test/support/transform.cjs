const { transformSync, version } = require('esbuild');
const { createHash } = require('node:crypto');

/** Strips the types for jest, with the compiler that also builds dist/. */
module.exports = {
  getCacheKey: (text, path) => createHash('sha256').update(`${version} ${path} ${text}`).digest('hex'),
  process: (text, sourcefile) =>
    transformSync(text, { loader: 'ts', target: 'node20.19', sourcemap: 'both', sourcefile }),
};
