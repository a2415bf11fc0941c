import { gzipSync } from 'node:zlib';
import { GketestError } from '../../errors.js';
import { sha256 } from '../workload.js';
import { tar } from './archive.js';
import { readTree, type TreeFile } from './files.js';

/** A ConfigMap holds 1 MiB, and the loader shares it. */
const MAX_KIB = 1016;
const ENTRY = 'bootstrap.sh';

export interface Bundle {
  /** A gzipped tar archive. */
  archive: Buffer;
  /** Of the archive before compression, whose bytes differ between versions of zlib. */
  checksum: string;
  /** The script to run. */
  entry: string;
}

/** Packs a pool's bootstrap script or folder. */
export async function bundleBootstrap(path: string): Promise<Bundle> {
  const files = await readTree(path);
  const entry = entryOf(path, files);
  if (/^[^\n]*\r\n/.test(entry.content.toString('latin1', 0, 1024))) {
    throw new GketestError(
      'bad-input',
      `Bootstrap script ${entry.path} has Windows line endings, which a node's shell cannot run.`,
      {
        hint: 'Save it with LF endings. In Git, add "*.sh eol=lf" to .gitattributes.',
      },
    );
  }
  const plain = tar(files.map((file) => (file === entry ? { ...file, executable: true } : file)));
  const archive = gzipSync(plain, { level: 9 });
  const kib = Math.ceil(archive.length / 1024);
  if (kib > MAX_KIB) {
    throw new GketestError(
      'bad-input',
      `Bootstrap ${path} is ${kib} KiB compressed; a ConfigMap has room for ${MAX_KIB} KiB.`,
      {
        hint: 'Put the large files in a bucket or an image, and have the script fetch them.',
      },
    );
  }
  return { archive, checksum: sha256(plain), entry: entry.path };
}

function entryOf(path: string, files: TreeFile[]): TreeFile {
  const scripts = files.length === 1 ? files : files.filter((file) => /^[^/]+\.sh$/.test(file.path));
  const entry = scripts.length === 1 ? scripts[0] : scripts.find((file) => file.path === ENTRY);
  if (entry) return entry;
  throw new GketestError('bad-input', `Bootstrap folder ${path} has no ${ENTRY}.`, {
    hint: `Name the script that should run ${ENTRY}.`,
  });
}
