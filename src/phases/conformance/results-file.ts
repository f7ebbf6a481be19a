import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { posix } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import tar from 'tar-stream';
import { InputError, messageOf, systemCodeOf } from '../../base/errors.js';
import { MOST_JUNIT_BYTES, noResults, readJunit, tooLarge, type Results } from './junit.js';

const MOST_UNPACKED_BYTES = 2 ** 30;
const MOST_ENTRIES = 50_000;
const LONGEST_PATH = 4096;
/** Every tar archive closes with two empty blocks. */
const END = Buffer.alloc(1024);
const MOST_ERROR_BYTES = 2 ** 20;

/** Reads a JUnit file, or a Sonobuoy tarball. Nothing is unpacked to disk. */
export async function readResultsFile(path: string): Promise<Results> {
  const results = noResults();
  try {
    const { form, size } = await look(path);
    if (form === 'xml' && size > MOST_JUNIT_BYTES) throw tooLarge('it', MOST_JUNIT_BYTES);
    if (form === 'xml') await readJunit(createReadStream(path), results);
    else await readTarball(path, form === 'gzip', results);
    return results;
  } catch (error) {
    const why =
      systemCodeOf(error) === 'ENOENT'
        ? 'it does not exist'
        : messageOf(error).replace(/^(\d+):\d+: /, 'at line $1, ');
    throw new InputError(`conformance-results ${path} cannot be read: ${why.replace(/\.$/, '')}.`);
  }
}

async function look(path: string): Promise<{ form: 'gzip' | 'tar' | 'xml'; size: number }> {
  const file = await open(path);
  try {
    const { buffer } = await file.read({ buffer: Buffer.alloc(512), position: 0 });
    const isTar = buffer.toString('latin1', 257, 262) === 'ustar';
    return {
      form: buffer.readUInt16BE() === 0x1f8b ? 'gzip' : isTar ? 'tar' : 'xml',
      size: (await file.stat()).size,
    };
  } finally {
    await file.close();
  }
}

const escapes = (path: string): boolean =>
  /^([a-z]:)?\/|^\.\.(\/|$)/i.test(posix.normalize(path.replaceAll('\\', '/')));

async function readTarball(path: string, isCompressed: boolean, results: Results): Promise<void> {
  const entries = tar.extract();
  const source = isCompressed
    ? pipeline(createReadStream(path), createGunzip(), () => undefined)
    : createReadStream(path);
  let bytes = 0;
  let tail = Buffer.alloc(0);
  // Counted as they come too, since padding and extended headers belong to no entry.
  source.on('data', (chunk: Buffer | string) => {
    tail = Buffer.concat([tail, Buffer.from(chunk).subarray(-END.length)]).subarray(-END.length);
    if ((bytes += chunk.length) > MOST_UNPACKED_BYTES)
      entries.destroy(tooLarge('unpacked, it', MOST_UNPACKED_BYTES));
  });
  source.on('error', (error: Error) => entries.destroy(error)).pipe(entries);

  let verdict = 'passed';
  const seen = { entries: 0, bytes: 0, results: 0 };
  try {
    for await (const entry of entries) {
      const { name, size, type, linkname } = entry.header;
      // Normalising a path takes time that grows with the square of its length.
      if ([name, linkname].some((text) => text && text.length > LONGEST_PATH))
        throw new Error(`it has a path of more than ${LONGEST_PATH} characters`);
      const target = linkname
        ? type === 'symlink' && !posix.isAbsolute(linkname)
          ? posix.join(posix.dirname(name), linkname)
          : linkname
        : name;
      if (escapes(name) || escapes(target))
        throw new Error(`its entry ${JSON.stringify(name)} leads outside the tarball`);
      if (++seen.entries > MOST_ENTRIES) throw new Error(`it has more than ${MOST_ENTRIES} entries`);
      if ((seen.bytes += size) > MOST_UNPACKED_BYTES) throw tooLarge('unpacked, it', MOST_UNPACKED_BYTES);

      const place = type === 'file' ? posix.normalize(name) : '';
      // The second form is the conformance image's own e2e.tar.gz.
      if (/^plugins\/e2e\/results\/.*\.xml$|^junit[^/]*\.xml$/.test(place)) {
        if (size > MOST_JUNIT_BYTES) throw tooLarge(place, MOST_JUNIT_BYTES);
        await readJunit(entry as AsyncIterable<Buffer>, results);
        seen.results++;
      } else if (place.startsWith('plugins/e2e/errors/')) {
        if (size > MOST_ERROR_BYTES) throw tooLarge(place, MOST_ERROR_BYTES);
        results.failures.push({ name: "Sonobuoy's e2e plugin", message: errorIn(await text(entry)) });
        seen.results++;
      } else if (place === 'plugins/e2e/sonobuoy_results.yaml') {
        if (size > MOST_JUNIT_BYTES) throw tooLarge(place, MOST_JUNIT_BYTES);
        verdict = /^status: *(\w+)/m.exec(await text(entry))?.[1] ?? 'unknown';
      } else {
        entry.resume();
      }
    }
  } finally {
    source.destroy();
  }
  if (!tail.equals(END)) throw new Error('it is cut short');
  if (seen.results === 0) throw new Error('it has no JUnit file under plugins/e2e/results');
  if (verdict !== 'passed' && results.failures.length === 0)
    results.failures.push({ name: "Sonobuoy's e2e plugin", message: `Sonobuoy's own verdict is ${verdict}` });
}

/** Beside the error is the plugin's whole pod, which is not for a log. */
const errorIn = (json: string): string =>
  /"error" *: *"((?:[^"\\]|\\.){1,500})/.exec(json)?.[1] ?? 'it failed';
