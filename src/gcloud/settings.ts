import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Emit } from '../events.js';
import { run } from '../process/run.js';

/** What gcloud's own configuration says. */
export interface GcloudSettings {
  project: string | undefined;
  account: string | undefined;
  location: string | undefined;
}

type Lookup = (section: string, key: string) => string | undefined;

/** From the environment and the active configuration's file, which saves starting gcloud. */
export async function storedSettings(env: NodeJS.ProcessEnv): Promise<GcloudSettings> {
  const folder = env.CLOUDSDK_CONFIG || join(env.HOME || homedir(), '.config', 'gcloud');
  const read = (...path: string[]): Promise<string> =>
    readFile(join(folder, ...path), 'utf8').catch(() => '');
  const active = env.CLOUDSDK_ACTIVE_CONFIG_NAME || (await read('active_config')).trim() || 'default';
  const sections = (await read('configurations', `config_${active}`)).split(/^\[/m);
  return settingsFrom((section, key) => {
    const lines = sections.find((candidate) => candidate.startsWith(`${section}]`)) ?? '';
    const stored = new RegExp(`^${key}[ \\t]*[=:](.*)$`, 'm').exec(lines)?.[1];
    return env[`CLOUDSDK_${section}_${key}`.toUpperCase()] ?? stored?.trim();
  });
}

/** From gcloud itself, which also knows its installation's settings and those of the machine it runs on. */
export async function askedSettings(
  env: NodeJS.ProcessEnv,
  emit: Emit,
  signal: AbortSignal,
): Promise<GcloudSettings> {
  const command = ['gcloud', 'config', 'list', '--quiet', '--format=json'];
  const { exitCode, stdout } = await run(command, { env, emit, signal, timeoutMs: 60_000 });
  const sections: Record<string, Record<string, string>> = exitCode === 0 && stdout ? JSON.parse(stdout) : {};
  return settingsFrom((section, key) => sections[section]?.[key]);
}

function settingsFrom(lookup: Lookup): GcloudSettings {
  // In a chain of impersonations, the last account is the one that acts.
  const impersonated = lookup('auth', 'impersonate_service_account')?.split(',').at(-1);
  return {
    project: lookup('core', 'project') || undefined,
    account: impersonated || lookup('core', 'account') || undefined,
    location: lookup('compute', 'zone') || lookup('compute', 'region') || undefined,
  };
}
