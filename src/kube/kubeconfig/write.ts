import { accessSync, constants, existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { GketestError, messageOf } from '../../errors.js';
import { replaceFile } from '../../process/replace-file.js';
import type { KubeconfigFile } from './read.js';
import { printYaml } from './yaml.js';

/** The file behind any symbolic links, even if it is yet to be made. */
export function targetOf(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  const folder = targetOf(dirname(path));
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? targetOf(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

export function checkWritable(path: string): void {
  try {
    const target = targetOf(path);
    const stats = statSync(target, { throwIfNoEntry: false });
    if (stats && !stats.isFile()) throw new Error('it is not a regular file');
    // A rename would get past the file's mode, and so would root, but the mode says what its owner wants.
    if (stats && !(stats.mode & 0o222)) throw new Error('it is read-only');
    if (stats) accessSync(target, constants.W_OK);
    let folder = dirname(target);
    while (!existsSync(folder)) folder = dirname(folder);
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new GketestError('bad-input', `${path}: this kubeconfig cannot be written: ${messageOf(error)}.`, {
      hint: 'Make it and its folder writable, name another file, or deploy with --no-merge-kubeconfig.',
      cause: error,
    });
  }
}

export function writeKubeconfig(path: string, { config, format }: KubeconfigFile): void {
  replaceFile(targetOf(path), format === 'json' ? `${JSON.stringify(config, null, 2)}\n` : printYaml(config));
}
