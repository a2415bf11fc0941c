import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { GketestError } from '../../errors.js';
import type { Site } from '../site.js';
import { execEntry, installHelper } from '../token-cache.js';
import { type Kubeconfig, type Mapping, mappingAt } from './document.js';
import { editKubeconfig } from './edit.js';
import { identityOf } from './gke-user.js';
import { readKubeconfig } from './read.js';
import { textOf } from './yaml.js';

export interface PatchResult {
  path: string;
  patched: string[];
  skipped: { user: string; reason: string }[];
}

/** Switches a kubeconfig's GKE users to cached tokens, each keeping the identity that it had. */
export async function patchKubeconfig(
  site: Site,
  file: string,
  { dryRun }: { dryRun?: boolean | undefined } = {},
): Promise<PatchResult> {
  const path = resolve(file);
  if (!existsSync(path)) throw new GketestError('bad-input', `There is no kubeconfig at ${path}.`);
  const result: PatchResult = { path, patched: [], skipped: [] };
  for (const entry of readKubeconfig(path).config.users ?? []) {
    const identity = identityOf(mappingAt(entry, 'user'));
    const user = textOf(entry?.name);
    if (identity && 'reason' in identity) result.skipped.push({ user, reason: identity.reason });
    else if (identity) result.patched.push(user);
  }
  if (!dryRun) {
    installHelper(site);
    await editKubeconfig(path, (config) => withCachedTokens(site, config));
  }
  return result;
}

function withCachedTokens(site: Site, config: Kubeconfig): Kubeconfig {
  const patch = (entry: Mapping | null): Mapping | null => {
    const identity = identityOf(mappingAt(entry, 'user'));
    if (!identity || 'reason' in identity) return entry;
    const { 'auth-provider': _replaced, ...user } = mappingAt(entry, 'user');
    return { ...entry, user: { ...user, exec: execEntry(site, identity.settings) } };
  };
  return config.users ? { ...config, users: config.users.map(patch) } : config;
}
