import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';

export function userHome(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}

/** Where gketest keeps its files. The XDG specification says to ignore a relative path. */
export function gketestHome(env: NodeJS.ProcessEnv): string {
  if (env.GKETEST_HOME) return resolve(env.GKETEST_HOME);
  const state = env.XDG_STATE_HOME;
  return resolve(state && isAbsolute(state) ? state : join(userHome(env), '.local', 'state'), 'gketest');
}
