import { addonProblems } from './checks/addons.js';
import { addressProblems } from './checks/addresses.js';
import { autopilotProblems } from './checks/autopilot.js';
import {
  featureProblems,
  labelProblems,
  stockProblems,
  streamingProblems,
  zoneProblems,
} from './checks/cluster.js';
import { flagProblems } from './checks/flags.js';
import { machineProblems } from './checks/machines.js';
import { metadataProblems } from './checks/metadata.js';
import { DEFAULT_POOL } from './defaults.js';
import type { Problem } from './faults.js';
import { mergeLayers, toPlain } from './layers.js';
import { LIMITS } from './limits.js';
import { memberEntry } from './members.js';
import { isMap, valueAt } from './merge.js';
import { NamedFiles } from './named-files.js';
import type { AddonDraft } from './schema/addon.js';
import { cluster, type Draft } from './schema/cluster.js';
import { problemsOf } from './schema/problems.js';
import { type MapTree, mapTree, originAt, type Path, type Tree } from './tree.js';
import type { Config, Settings } from './types.js';

const CHECKS = [
  labelProblems,
  zoneProblems,
  addressProblems,
  streamingProblems,
  metadataProblems,
  flagProblems,
  stockProblems,
  featureProblems,
  machineProblems,
];

/** The same for every member of a group. */
const GROUP_KEYS = ['name', 'project', 'gcloudTrack', 'preset', 'clusters', 'stock'];

interface Findings {
  config: Config;
  problems: Problem[];
}

/** Everything that is wrong with a merged config. The config is of use only if that is nothing. */
export async function validate(tree: Tree, env: NodeJS.ProcessEnv): Promise<Findings> {
  const plain = toPlain(tree) as Settings;
  const addonNames = namesIn(plain.addons);
  const excess = (['pools', 'addons', 'firewall', 'clusters'] as const).flatMap((key) => tooMany(plain, key));
  if (excess.length > 0) return { config: { pools: {} }, problems: excess };

  const { draft, problems } = parseWhatIsRight(plain);
  if (draft.pools?.[DEFAULT_POOL] === false) {
    const message = 'cannot be dropped, since GKE creates it with the cluster. Make it one of your pools.';
    problems.push({ path: ['pools', DEFAULT_POOL], message });
  }
  const files = new NamedFiles(tree, env);
  const config = await complete(draft, files);
  problems.push(...files.problems);
  const members = Object.keys(kept(draft.clusters) ?? {});
  if (members.length > 0) return withMembers({ config, problems }, members, tree as MapTree, env);
  const found = [
    problems,
    [...addonProblems(config.addons ?? {}, addonNames)],
    config.autopilot ? [...autopilotProblems(config)] : [],
    ...CHECKS.map((check) => [...check(config)]),
  ];
  return { config, problems: found.flat() };
}

/** Keys are checked against each other only in a member, since what the members share may be incomplete. */
async function withMembers(
  { config, problems }: Findings,
  members: string[],
  tree: MapTree,
  env: NodeJS.ProcessEnv,
): Promise<Findings> {
  const only = (from: MapTree, wanted: (key: string, value: Tree) => boolean): MapTree =>
    mapTree(
      from.origin,
      [...from.entries].filter(([key, value]) => wanted(key, value)),
    );
  const shared = only(tree, (key) => key !== 'clusters');
  const ttlOption = only(tree, (key, { origin }) => key === 'ttl' && origin.source === 'command line');
  if (config.stock) {
    const message =
      'cannot go with clusters, since a stock hands out one cluster at a time. Remove one of them.';
    problems.push({ path: ['stock'], message });
  }
  const clusters: Config['clusters'] = {};
  for (const member of members) {
    const given = (tree.entries.get('clusters') as MapTree).entries.get(member);
    const own = given?.kind === 'map' ? given : mapTree(tree.origin);
    for (const key of GROUP_KEYS.filter((name) => own.entries.has(name))) {
      problems.push({
        path: ['clusters', member, key],
        message: 'is not for one member. Set it at the top level.',
      });
    }
    const whole = mergeLayers([shared, only(own, (key) => !GROUP_KEYS.includes(key)), ttlOption]);
    const found = await validate(whole, env);
    for (const { path, message } of found.problems) {
      const isOwn = own.entries.has(String(path[0])) && originAt(own, path) === originAt(whole, path);
      problems.push({ path: isOwn ? ['clusters', member, ...path] : path, message });
    }
    clusters[member] = memberEntry(config, found.config);
  }
  return { config: { ...config, clusters }, problems };
}

/** Sets aside the settings that are wrong by themselves, so that the others are still checked together. */
function parseWhatIsRight(plain: Settings): { draft: Draft; problems: Problem[] } {
  const result = cluster.safeParse(plain, { reportInput: true });
  if (result.success) return { draft: result.data, problems: [] };
  const problems = problemsOf(result.error.issues);
  for (const { path } of problems) removeSetting(plain, path);
  return { draft: cluster.safeParse(plain).data ?? {}, problems };
}

function removeSetting(plain: Settings, path: Path): void {
  const inner = path[0] === 'pools' ? 2 : 0;
  const byEntry = ['labels', 'metadata', 'addons', 'clusters'].includes(String(path[inner]));
  const steps = path.slice(0, inner + (byEntry ? 2 : 1));
  const holder = valueAt(plain, steps.slice(0, -1));
  if (isMap(holder)) delete holder[String(steps.at(-1))];
}

/** Drops what was switched off, makes paths absolute, and reads metadata from its files. */
async function complete({ preset: _, clusters: __, ...draft }: Draft, files: NamedFiles): Promise<Config> {
  const pools: Settings = { [DEFAULT_POOL]: {} };
  for (const [name, pool = {}] of Object.entries(draft.pools ?? {})) {
    if (pool === false) continue;
    const path = ['pools', name];
    pools[name] = {
      ...pool,
      metadata: pool.metadata && (await files.metadata(pool.metadata, [...path, 'metadata'])),
      containerd: unlessEmpty(pool.containerd),
      systemConfig: unlessEmpty(pool.systemConfig),
      bootstrap:
        pool.bootstrap === undefined ? undefined : files.locate(pool.bootstrap, [...path, 'bootstrap']),
    };
  }
  const addons: Record<string, AddonDraft> = {};
  for (const [name, addon = {}] of Object.entries(draft.addons ?? {})) {
    if (addon === false) continue;
    const after = addon.after?.filter((other) => draft.addons?.[other] !== false);
    addons[name] = files.addon({ ...addon, after }, ['addons', name]);
  }
  const metadata = draft.metadata && (await files.metadata(draft.metadata, ['metadata']));
  const containerd = unlessEmpty(draft.containerd);
  const rest = {
    // An empty one deletes the rules that a cluster has.
    firewall: draft.firewall && (kept(draft.firewall) ?? {}),
    stock: draft.stock || undefined,
    gkeAddons: unlessEmpty(draft.gkeAddons),
  };
  // Through JSON, so that a key with no value is not there at all.
  return JSON.parse(
    JSON.stringify({ ...draft, ...rest, metadata, containerd, pools, addons: unlessEmpty(addons) }),
  );
}

/** A map without the entries that `false` drops. */
function kept(entries: Settings = {}): Settings | undefined {
  const left = Object.entries(entries).filter(([, entry]) => entry !== false);
  return left.length > 0 ? Object.fromEntries(left) : undefined;
}

function unlessEmpty(settings: Settings | undefined): Settings | undefined {
  return Object.values(settings ?? {}).some((value) => value !== undefined) ? settings : undefined;
}

function tooMany(plain: Settings, key: keyof typeof LIMITS): Problem[] {
  const count = namesIn(plain[key]).length;
  if (count <= LIMITS[key]) return [];
  return [{ path: [key], message: `has ${count} entries, and the limit is ${LIMITS[key]}. Remove some.` }];
}

function namesIn(value: unknown): string[] {
  return isMap(value) ? Object.keys(value) : [];
}
