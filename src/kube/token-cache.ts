import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { GketestError } from '../errors.js';
import { packageFile } from '../package-files.js';
import { readText } from '../process/read-file.js';
import { replaceFile } from '../process/replace-file.js';
import { run } from '../process/run.js';
import { LOG_IN, TOKEN_AWAY } from './kube-error.js';
import type { Site } from './site.js';

// Kubeconfigs refer to this name for good. A script that takes other arguments needs another name.
const HELPER_NAME = 'credential-helper-v1.sh';
const SHELL = '/bin/sh';
const REFRESH_TIMEOUT_MS = 120_000;

/** Copies the script out of the package, so that kubeconfigs outlive it. */
export function installHelper(site: Site): void {
  const path = join(site.home, HELPER_NAME);
  const script = readFileSync(packageFile('config', 'credential-helper.sh'), 'utf8');
  if (readText(path) !== script) replaceFile(path, script);
}

/** A kubeconfig user's `exec`. `identity` holds gcloud settings that choose whose token it gets. */
export function execEntry(site: Site, identity: Record<string, string> = {}): object {
  const env = { ...site.credentialEnv, ...identity };
  const variables = Object.entries(env).map(([name, value]) => ({ name, value }));
  return {
    apiVersion: 'client.authentication.k8s.io/v1',
    command: SHELL,
    args: helperArguments(site, env),
    ...(variables.length > 0 && { env: variables }),
    interactiveMode: 'Never',
  };
}

/** Throws, with gcloud's reason, if kubectl will get no token. It fills the cache, so it costs no extra gcloud. */
export async function checkToken(site: Site, signal?: AbortSignal): Promise<void> {
  const reason = await whyNoToken(site, signal);
  if (reason === undefined || TOKEN_AWAY.test(reason)) return;
  throw new GketestError('environment', reason.replace(/^gketest: /, ''), { hint: LOG_IN });
}

export function whyNoToken(site: Site, signal?: AbortSignal): Promise<string | undefined> {
  return runHelper(site, [], signal);
}

/** Replaces a token that the server has refused, although it has not expired. Gives the reason if it cannot. */
export function renewToken(site: Site, signal?: AbortSignal): Promise<string | undefined> {
  return runHelper(site, ['--renew'], signal);
}

/** Gives the helper's complaint. One that was only slow has none. */
async function runHelper(
  site: Site,
  flags: string[],
  signal: AbortSignal | undefined,
): Promise<string | undefined> {
  installHelper(site);
  const { exitCode, stderr } = await run([SHELL, ...helperArguments(site, site.credentialEnv), ...flags], {
    env: { ...site.env, ...site.credentialEnv },
    signal,
    timeoutMs: REFRESH_TIMEOUT_MS,
  });
  return exitCode ? stderr.trim() : undefined;
}

function helperArguments(site: Site, env: Record<string, string>): string[] {
  const script = resolve(site.home, HELPER_NAME);
  if (Object.keys(site.credentialEnv).length === 0) return [script];
  const candidates = (site.env.PATH ?? '').split(delimiter).map((folder) => resolve(folder, 'gcloud'));
  return [script, '--gcloud', candidates.find(existsSync) ?? 'gcloud', '--only', Object.keys(env).join(' ')];
}
