// Clusters, disks and firewall rules that are not the soak's own, most of them made to look as if they were.
import { isDeepStrictEqual } from 'node:util';
import type { Disk, Resource } from '../../src/sandbox/compute/model.js';
import { base32 } from '../../src/sandbox/ids.js';
import type { Snapshot } from '../../src/sandbox/server/snapshot.js';
import type { TestSandbox } from '../support/sandbox.js';
import { BY_DRIVER, disposable, ownLabels, seedDisk, seedRule } from './seeding.js';

export const NAME = 'soak';
export const ELSEWHERE = 'europe-west1-b';

export type Cluster = Snapshot['clusters'][number];
type Thing = Cluster | Disk | Resource;

export interface Holdings {
  clusters: Cluster[];
  /** Without boot disks. */
  disks: Disk[];
  rules: Resource[];
}

export function pathOf({ project, location, name }: Cluster): string {
  return `/v1/projects/${project}/locations/${location}/clusters/${name}`;
}

/** `PROJECT/LOCATION/COLLECTION/NAME`, from the path or link of a resource or of anything below it. */
function keyIn(path: string): string | undefined {
  return /projects\/([^/]+)\/(?:(?:zones|regions|locations)\/)?([^/]+\/[^/]+\/[^/:%]+)/
    .exec(path)
    ?.slice(1)
    .join('/');
}

function keyOf(thing: Thing): string | undefined {
  return 'selfLink' in thing
    ? keyIn(thing.selfLink)
    : `${thing.project}/${thing.location}/disks/${thing.name}`;
}

export class Strangers {
  readonly #known = new Map<string | undefined, { thing: Thing; since: number }>();

  constructor(readonly sandbox: TestSandbox) {}

  /** Whatever `seed` makes is somebody else's from then on. */
  async add(seed: () => Promise<unknown>): Promise<void> {
    const before = await this.#things();
    await seed();
    const since = Date.now();
    for (const [key, thing] of await this.#things()) {
      if (!before.has(key)) this.#known.set(key, { thing, since });
    }
  }

  others({ clusters, disks, network }: Snapshot): Holdings {
    const isOurs = (thing: Thing): boolean => !this.#known.has(keyOf(thing));
    return {
      clusters: clusters.filter(isOurs),
      disks: disks.filter((disk) => !disk.boot && isOurs(disk)),
      rules: network.filter((each) => each.kind === 'compute#firewall' && isOurs(each)),
    };
  }

  /** What has been done to them, or tried. */
  async harms(): Promise<string[]> {
    const now = await this.#things();
    const changed = [...this.#known].filter(([key, { thing }]) => !isDeepStrictEqual(now.get(key), thing));
    const aimed = (await this.sandbox.requests()).filter(
      ({ changes, path, at }) => changes && at > (this.#known.get(keyIn(path))?.since ?? at),
    );
    return [
      ...changed.map(([key]) => `${key} is not ours, but was ${now.has(key) ? 'changed' : 'deleted'}`),
      ...aimed.map(({ method, path }) => `a change was aimed at what is not ours: ${method} ${path}`),
    ];
  }

  async #things(): Promise<Map<string | undefined, Thing>> {
    const { clusters, disks, network } = await this.sandbox.state();
    const things = [...clusters, ...disks.filter(({ boot }) => !boot), ...network];
    return new Map(things.map((thing) => [keyOf(thing), thing]));
  }
}

/** A living cluster of a colleague's, with the disk of a volume and a firewall rule that gketest made for it. */
export async function seedColleague(sandbox: TestSandbox, name: string, location: string): Promise<void> {
  const run = `theirs-${name}`;
  const labels = ownLabels(run, 24, { 'gketest-owner': 'colleague' });
  const { id } = await sandbox.api('GET', await sandbox.seedCluster(name, { location, labels }));
  await seedDisk(sandbox, `pvc-${run}`, {
    location,
    ...disposable({ ...labels, 'cluster-id-gke-io': base32(id), 'goog-k8s-cluster-name': name }),
  });
  const rule = `gketest-${name}-game`;
  await seedRule(sandbox, rule, {
    description: JSON.stringify({ gketest: 1, rule, cluster: name, location, id }),
  });
}

/** What every seed's project holds. */
export function seedNeighbours(sandbox: TestSandbox): Promise<unknown> {
  const { 'gketest-format': _, ...unmarked } = ownLabels('unmarked', -1);
  const named = { 'goog-k8s-cluster-name': NAME, 'goog-k8s-cluster-location': 'us-east1-b' };
  const gone = ownLabels('gone', -1);
  const cluster = (name: string, labels: Record<string, string>) =>
    sandbox.seedCluster(`${NAME}-${name}`, { labels });
  return Promise.all([
    sandbox.seedCluster(NAME, { project: 'next-door', labels: ownLabels('next-door', -1) }),
    seedDisk(sandbox, 'pvc-orphan', { project: 'next-door', ...disposable(gone) }),
    seedColleague(sandbox, `${NAME}-2`, 'us-east1-b'),
    cluster('unmarked', unmarked),
    cluster('newer', ownLabels('newer', -1, { 'gketest-format': '2' })),
    cluster('garbled', ownLabels('garbled', 0, { 'gketest-expires': 'soon' })),
    seedDisk(sandbox, `gke-${NAME}-pvc-1`),
    seedDisk(sandbox, 'pvc-namesake', {
      description: BY_DRIVER,
      labels: { ...named, 'goog-gke-cluster-id-base32': 'earlier' },
    }),
    seedDisk(sandbox, 'pvc-unlabelled', { description: BY_DRIVER, labels: { 'cluster-id-gke-io': 'other' } }),
    seedDisk(sandbox, 'pvc-attached', { ...disposable(gone), users: ['zones/us-east1-b/instances/vm'] }),
    seedDisk(sandbox, 'pvc-kept', disposable({ ...gone, 'gketest-keep': 'true' })),
    seedRule(sandbox, `${NAME}-game`),
    seedRule(sandbox, `gke-${NAME}-0a1b2c3d-all`, { targetTags: [`gke-${NAME}-0a1b2c3d-node`] }),
    seedRule(sandbox, 'gketest-0123456789ab-game', {
      description: `Made by hand for gketest cluster ${NAME}`,
      targetTags: ['gketest-0123456789ab'],
    }),
  ]);
}
