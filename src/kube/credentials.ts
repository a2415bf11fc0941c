import { rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { GketestError, messageOf } from '../errors.js';
import { readText } from '../process/read-file.js';
import { replaceFile } from '../process/replace-file.js';
import {
  type ClusterRecord,
  clusterFolder,
  clustersFolder,
  privateKubeconfig,
  readClusterRecord,
  recordFile,
} from './cluster-folder.js';
import { type ClusterEntry, withCluster } from './kubeconfig/merge.js';
import { kubeconfigList } from './kubeconfig/paths.js';
import { withoutCluster } from './kubeconfig/remove.js';
import { type ClusterRef, contextName, type Site } from './site.js';
import { execEntry, installHelper } from './token-cache.js';

export { userKubeconfigPath } from './kubeconfig/paths.js';
export { checkToken } from './token-cache.js';

type Endpoint = Pick<ClusterRecord, 'server' | 'caCertificate'>;

// Loaded on demand: `gketest kubectl` passes through this module and has no use for a YAML parser.
const editor = (): Promise<typeof import('./kubeconfig/edit.js')> => import('./kubeconfig/edit.js');

/** Writes the cluster's private kubeconfig and all that it needs. With no `rateLimit`, the stored one stays. */
export async function writeCredentials(
  site: Site,
  ref: ClusterRef,
  { server, caCertificate, rateLimit }: Endpoint & Pick<ClusterRecord, 'rateLimit'>,
): Promise<void> {
  installHelper(site);
  updateRecord(site, ref, { server, caCertificate, ...(rateLimit && { rateLimit }) });
  const entry = entryOf(site, ref, { server, caCertificate });
  const path = privateKubeconfig(site, ref);
  const text = `${JSON.stringify(withCluster({}, entry), null, 2)}\n`;
  const old = readText(path);
  if (old === undefined) replaceFile(path, text);
  else if (old !== text) {
    // Its user may have chosen a namespace, which a merge keeps.
    const { editKubeconfig } = await editor();
    await editKubeconfig(path, (config) => withCluster(config, entry)).catch(() => replaceFile(path, text));
  }
}

/** Gives the path of a kubeconfig with a context for each member. It lies with the first one's files, and goes with them. */
export function writeGroupKubeconfig(site: Site, members: Record<string, ClusterRef>): string {
  const entries = Object.entries(members).flatMap(([name, ref]) => {
    const { server, caCertificate } = readClusterRecord(site, ref);
    return server ? { ...entryOf(site, ref, { server, caCertificate }), name } : [];
  });
  const [first] = Object.values(members);
  const path = join(first ? clusterFolder(site, first) : site.home, 'group.kubeconfig');
  const config = { ...entries.reduce(withCluster, {}), 'current-context': entries[0]?.name };
  replaceFile(path, `${JSON.stringify(config, null, 2)}\n`);
  return path;
}

/** Throws if a merge into this file would fail. Changes nothing. */
export async function checkKubeconfig(path: string): Promise<void> {
  (await editor()).checkEditable(path);
}

/** Adds the cluster to a kubeconfig of the user's and makes it current. Follows `writeCredentials`. */
export async function mergeCredentials(site: Site, ref: ClusterRef, path: string): Promise<void> {
  const file = resolve(path);
  if (file === privateKubeconfig(site, ref)) return;
  if (dirname(dirname(file)) === clustersFolder(site)) {
    const message = `${file} belongs to another cluster, so ${ref.name} was not merged into it. Use ${privateKubeconfig(site, ref)}.`;
    return site.emit({ type: 'warning', message });
  }
  const entry = storedEntry(site, ref);
  const { mergedInto = [] } = readClusterRecord(site, ref);
  updateRecord(site, ref, { mergedInto: [...new Set([...mergedInto, file])] });
  await (await editor()).editKubeconfig(file, (config) => withCluster(config, entry));
}

/** Deletes the cluster's files. With `userPath`, also its entries there and wherever it was merged. */
export async function removeCredentials(site: Site, ref: ClusterRef, userPath?: string): Promise<void> {
  const context = contextName(site, ref);
  for (const path of userPath === undefined ? [] : filesWithEntries(site, ref, resolve(userPath))) {
    try {
      await (await editor()).editKubeconfig(path, (config) => withoutCluster(config, context));
    } catch (error) {
      site.emit({ type: 'warning', message: `${messageOf(error)} Remove any entry ${context} by hand.` });
    }
  }
  rmSync(clusterFolder(site, ref), { recursive: true, force: true, maxRetries: 3 });
}

function filesWithEntries(site: Site, ref: ClusterRef, userPath: string): Set<string> {
  const listed = kubeconfigList(site.env);
  const remembered = readClusterRecord(site, ref).mergedInto ?? [];
  return new Set([...(listed.includes(userPath) ? listed : [userPath]), ...remembered]);
}

function updateRecord(site: Site, ref: ClusterRef, changes: Partial<ClusterRecord>): void {
  const text = JSON.stringify({ version: 1, ...readClusterRecord(site, ref), ...changes });
  if (readText(recordFile(site, ref)) !== text) replaceFile(recordFile(site, ref), text);
}

/** The entry that `writeCredentials` wrote. */
export function storedEntry(site: Site, ref: ClusterRef): ClusterEntry {
  const { server, caCertificate } = readClusterRecord(site, ref);
  if (!server) throw new GketestError('failed', `The credentials of ${ref.name} are gone from ${site.home}.`);
  return entryOf(site, ref, { server, caCertificate });
}

function entryOf(site: Site, ref: ClusterRef, { server, caCertificate }: Endpoint): ClusterEntry {
  return {
    name: contextName(site, ref),
    cluster: { server, ...(caCertificate && { 'certificate-authority-data': caCertificate }) },
    user: { exec: execEntry(site) },
  };
}
