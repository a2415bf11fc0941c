import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { GketestError, messageOf } from '../errors.js';
import { errnoOf } from './read-file.js';
import { replaceFile } from './replace-file.js';

/** More than a cluster's kubeconfig, token, inputs and logs take. */
const ROOM_BYTES = 256 * 1024;
const FAULTS = {
  'is full': ['ENOSPC', 'EDQUOT', 'EFBIG'],
  'is read-only': ['EROFS', 'EACCES', 'EPERM'],
  'is not a folder': ['ENOTDIR', 'EEXIST'],
};

export function userHome(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}

/** Where gketest keeps its files. The XDG specification says to ignore a relative path. */
export function gketestHome(env: NodeJS.ProcessEnv): string {
  if (env.GKETEST_HOME) return resolve(env.GKETEST_HOME);
  const state = env.XDG_STATE_HOME;
  return resolve(state && isAbsolute(state) ? state : join(userHome(env), '.local', 'state'), 'gketest');
}

/** Throws unless a cluster's files can be written in `home`, which it makes if need be. */
export function checkHome(home: string): void {
  const trial = join(home, `trial-${crypto.randomUUID()}`);
  try {
    replaceFile(trial, ' '.repeat(ROOM_BYTES));
    rmSync(trial);
  } catch (cause) {
    const fault = Object.entries(FAULTS).find(([, codes]) => codes.includes(errnoOf(cause) ?? ''))?.[0];
    throw new GketestError(
      'environment',
      `gketest's home, ${home}, ${fault ?? `cannot be used: ${messageOf(cause)}`}.`,
      {
        hint: 'Mend that, or set GKETEST_HOME to a folder that you may write to.',
        cause,
      },
    );
  }
}
