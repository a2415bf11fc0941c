import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { userHome } from '../../process/home.js';

export function kubeconfigList(env: NodeJS.ProcessEnv): string[] {
  return (env.KUBECONFIG ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((path) => resolve(path));
}

/** The file that kubectl would add an entry to. Of a list, that is the first that exists, else the last. */
export function userKubeconfigPath(env: NodeJS.ProcessEnv, explicit?: string): string {
  // A shell leaves the tilde in --kubeconfig=~/file alone.
  if (explicit) return resolve(explicit.startsWith('~/') ? join(userHome(env), explicit.slice(2)) : explicit);
  const list = kubeconfigList(env);
  return list.find((path) => existsSync(path)) ?? list.at(-1) ?? resolve(userHome(env), '.kube', 'config');
}
