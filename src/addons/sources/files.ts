import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { GketestError, messageOf } from '../../errors.js';
import { digestOf, sha256 } from '../workload.js';

export interface TreeFile {
  /** Relative, with forward slashes. */
  path: string;
  content: Buffer;
  executable: boolean;
}

const MAX_TREE_MIB = 64;

/** A file, or the files under a folder in a fixed order. Links are followed, and `.git` is left out. */
export async function readTree(root: string): Promise<TreeFile[]> {
  const files: TreeFile[] = [];
  let bytes = 0;
  const visit = async (path: string): Promise<void> => {
    const absolute = join(root, path);
    const entry = await stat(absolute);
    if (entry.isDirectory()) {
      const names = (await readdir(absolute)).filter((name) => name !== '.git').sort();
      for (const name of names) await visit(join(path, name));
    } else if (entry.isFile()) {
      bytes += entry.size;
      if (bytes > MAX_TREE_MIB * 2 ** 20) throw new Error(`it holds over ${MAX_TREE_MIB} MiB`);
      const content = await readFile(absolute);
      files.push({ path: path || basename(root), content, executable: (entry.mode & 0o100) !== 0 });
    }
  };
  await visit('').catch((cause: unknown) => {
    throw new GketestError('bad-input', `Cannot read ${root}: ${messageOf(cause)}.`, { cause });
  });
  return files;
}

/** kubectl and helm read a flag that takes several files as a line of CSV. */
export function csvField(path: string): string {
  return /[,"]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path;
}

export function treeDigest(files: TreeFile[]): string {
  return digestOf(files.map(({ path, content }) => [path, sha256(content)]));
}
