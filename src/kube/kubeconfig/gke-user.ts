import { basename } from 'node:path';
import { isMapping, type Mapping, mappingAt } from './document.js';
import { textOf } from './yaml.js';

/** The gcloud settings that give a user's identity, or the reason why none can. */
export type Identity = { settings: Record<string, string> } | { reason: string };

const SETTING_OF_FLAG = new Map([
  ['account', 'CLOUDSDK_CORE_ACCOUNT'],
  ['configuration', 'CLOUDSDK_ACTIVE_CONFIG_NAME'],
  ['impersonate-service-account', 'CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT'],
  ['project', 'CLOUDSDK_CORE_PROJECT'],
]);
const HARMLESS_FLAGS = ['format', 'min-expiry', 'v', 'verbosity'];
const DEFAULT_CREDENTIALS = { reason: "it uses application default credentials, not gcloud's login" };

/** Undefined for a user that signs in with neither Google's plugin nor the `gcp` provider before it. */
export function identityOf(user: Mapping): Identity | undefined {
  const exec = mappingAt(user, 'exec');
  if (programOf(exec.command) === 'gke-gcloud-auth-plugin') {
    const variables = listOf(exec.env).filter(isMapping);
    const settings = Object.fromEntries(variables.map(({ name, value }) => [textOf(name), textOf(value)]));
    return fromFlags(listOf(exec.args).map(textOf), settings);
  }

  const provider = mappingAt(user, 'auth-provider');
  if (provider.name !== 'gcp') return undefined;
  const { 'cmd-path': command, 'cmd-args': args } = mappingAt(provider, 'config');
  if (!command) return DEFAULT_CREDENTIALS;
  const flags = /^config\s+config-helper\b(.*)$/s.exec(textOf(args).trim())?.[1];
  if (programOf(command) !== 'gcloud' || flags === undefined) {
    return { reason: `it gets its token from a command of its own, ${textOf(command)}` };
  }
  return fromFlags(flags.split(/\s+/).filter(Boolean), {});
}

function fromFlags(words: string[], settings: Record<string, string>): Identity {
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, spelling = '', value] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    // The plugin's flags have underscores where gcloud's have hyphens.
    const flag = spelling.replaceAll('_', '-');
    if (flag === 'use-application-default-credentials') {
      if (value === 'false') continue;
      return DEFAULT_CREDENTIALS;
    }
    const setting = SETTING_OF_FLAG.get(flag);
    if (!setting && !HARMLESS_FLAGS.includes(flag)) {
      return { reason: `gketest cannot carry over its argument ${word.split('=')[0]}` };
    }
    const given = value ?? words.shift();
    if (setting && given) settings[setting] = given;
  }
  return { settings };
}

function programOf(command: unknown): string {
  return basename(textOf(command)).replace(/\.(exe|cmd)$/, '');
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
