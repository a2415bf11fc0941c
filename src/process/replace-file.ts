import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { overwriteFile } from './overwrite-file.js';
import { errnoOf } from './read-file.js';

/**
 * Readers see the old text or the new, whatever becomes of this process or the disk. A file that
 * exists keeps its mode and owner; a new one, and its folders, are for the owner alone.
 */
export function replaceFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const old = statSync(path, { throwIfNoEntry: false });
  const draft = `${path}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
  const file = openSync(draft, 'wx', 0o600);
  try {
    // Unlike a single write(), this fails when the disk takes only a part.
    writeFileSync(file, text);
    if (old && process.getuid?.() === 0) fchownSync(file, old.uid, old.gid);
    if (old) fchmodSync(file, old.mode);
    fsyncSync(file);
    renameSync(draft, path);
  } catch (error) {
    // A file that is mounted into a container cannot be renamed over. The draft backs it up meanwhile.
    if (errnoOf(error) !== 'EBUSY') throw error;
    overwriteFile(path, text);
  } finally {
    closeSync(file);
    rmSync(draft, { force: true });
  }
}
