// Clusters and disks that are not the soak's own, most of them made to look as if they were.
import { isDeepStrictEqual } from 'node:util';
import type { Snapshot } from '../../src/sandbox/server/snapshot.js';
import type { TestSandbox } from '../support/sandbox.js';
import { NAME } from './scenario.js';
import { ownLabels, seedDisk } from './seeding.js';

const OTHER_PROJECT = 'next-door';
const CLUSTERS = [`${NAME}-2`, `${NAME}-unmarked`, `${NAME}-newer`, `${NAME}-garbled`] as const;
const DISKS = [`gke-${NAME}-pvc-1`, 'pvc-namesake', 'pvc-colleague', 'pvc-attached', 'pvc-kept'] as const;

export function isStranger({ project, name }: { project: string; name: string }): boolean {
  return project === OTHER_PROJECT || [...CLUSTERS, ...DISKS].some((each) => each === name);
}

/** Resolves with a check that lists what has happened to the strangers since. */
export async function seedStrangers(
  sandbox: TestSandbox,
  location: string,
): Promise<() => Promise<string[]>> {
  const { 'gketest-format': _, ...unmarked } = ownLabels('unmarked', -1);
  const named = { 'goog-k8s-cluster-name': NAME, 'goog-k8s-cluster-location': location };
  await Promise.all([
    sandbox.seedCluster(NAME, { project: OTHER_PROJECT, location, labels: ownLabels('next-door', -1) }),
    sandbox.seedCluster(CLUSTERS[0], { location, labels: ownLabels('colleague', 24) }),
    sandbox.seedCluster(CLUSTERS[1], { location, labels: unmarked }),
    sandbox.seedCluster(CLUSTERS[2], { location, labels: ownLabels('newer', -1, { 'gketest-format': '2' }) }),
    sandbox.seedCluster(CLUSTERS[3], {
      location,
      labels: ownLabels('garbled', 0, { 'gketest-expires': 'soon' }),
    }),
    seedDisk(sandbox, DISKS[0]),
    seedDisk(sandbox, DISKS[1], { labels: { ...named, 'goog-gke-cluster-id-base32': 'earlier' } }),
    seedDisk(sandbox, DISKS[2], { labels: ownLabels('colleague', -1) }),
    seedDisk(sandbox, DISKS[3], { labels: ownLabels('gone', -1), users: ['zones/us-east1-b/instances/vm'] }),
    seedDisk(sandbox, DISKS[4], { labels: ownLabels('gone', -1, { 'gketest-keep': 'true' }) }),
    seedDisk(sandbox, 'pvc-orphan', { project: OTHER_PROJECT, labels: ownLabels('gone', -1) }),
  ]);
  const strangersIn = ({ clusters, disks }: Snapshot) => [...clusters, ...disks].filter(isStranger);
  const before = strangersIn(await sandbox.state());
  const seen = (await sandbox.requests()).length;
  return async () => {
    const now = strangersIn(await sandbox.state());
    const changed = before.filter((old) => !now.some((each) => isDeepStrictEqual(each, old)));
    const aimed = (await sandbox.requests()).slice(seen).filter(({ changes, path }) => {
      const [, project = '', name = ''] =
        /\/projects\/([^/]+)\/.*\/(?:clusters|disks)\/([^/:]+)/.exec(path) ?? [];
      return changes && isStranger({ project, name });
    });
    return [
      ...changed.map(({ name }) => `${name} is not ours, but was changed or deleted`),
      ...aimed.map(({ method, path }) => `a change was aimed at what is not ours: ${method} ${path}`),
    ];
  };
}
