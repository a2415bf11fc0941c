import { addonProblems } from './checks/addons.js';
import { addressProblems } from './checks/addresses.js';
import { labelProblems, streamingProblems, zoneProblems } from './checks/cluster.js';
import { flagProblems } from './checks/flags.js';
import { metadataProblems } from './checks/metadata.js';
import { DEFAULT_POOL } from './defaults.js';
import type { Problem } from './faults.js';
import { toPlain } from './layers.js';
import { LIMITS } from './limits.js';
import { isMap, valueAt } from './merge.js';
import { NamedFiles } from './named-files.js';
import type { AddonDraft } from './schema/addon.js';
import { cluster, type Draft } from './schema/cluster.js';
import { problemsOf } from './schema/problems.js';
import type { Path, Tree } from './tree.js';
import type { Config, Settings } from './types.js';

const CHECKS = [
  labelProblems,
  zoneProblems,
  addressProblems,
  streamingProblems,
  metadataProblems,
  flagProblems,
];

/** Everything that is wrong with a merged config. The config is of use only if that is nothing. */
export async function validate(
  tree: Tree,
  env: NodeJS.ProcessEnv,
): Promise<{ config: Config; problems: Problem[] }> {
  const plain = toPlain(tree) as Settings;
  const addonNames = namesIn(plain.addons);
  const excess = [...tooMany(plain, 'pools'), ...tooMany(plain, 'addons')];
  if (excess.length > 0) return { config: { pools: {} }, problems: excess };

  const { draft, problems } = parseWhatIsRight(plain);
  if (draft.pools?.[DEFAULT_POOL] === false) {
    const message = 'cannot be dropped, since GKE creates it with the cluster. Make it one of your pools.';
    problems.push({ path: ['pools', DEFAULT_POOL], message });
  }
  const files = new NamedFiles(tree, env);
  const config = await complete(draft, files);
  const found = [
    problems,
    files.problems,
    [...addonProblems(config.addons ?? {}, addonNames)],
    ...CHECKS.map((check) => [...check(config)]),
  ];
  return { config, problems: found.flat() };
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
  const byEntry = ['labels', 'metadata', 'addons'].includes(String(path[inner]));
  const steps = path.slice(0, inner + (byEntry ? 2 : 1));
  const holder = valueAt(plain, steps.slice(0, -1));
  if (isMap(holder)) delete holder[String(steps.at(-1))];
}

/** Drops what was switched off, makes paths absolute, and reads metadata from its files. */
async function complete({ preset: _, ...draft }: Draft, files: NamedFiles): Promise<Config> {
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
  // Through JSON, so that a key with no value is not there at all.
  return JSON.parse(JSON.stringify({ ...draft, metadata, containerd, pools, addons: unlessEmpty(addons) }));
}

function unlessEmpty(settings: Settings | undefined): Settings | undefined {
  return Object.values(settings ?? {}).some((value) => value !== undefined) ? settings : undefined;
}

function tooMany(plain: Settings, key: 'pools' | 'addons'): Problem[] {
  const count = namesIn(plain[key]).length;
  if (count <= LIMITS[key]) return [];
  return [{ path: [key], message: `has ${count} entries, and the limit is ${LIMITS[key]}. Remove some.` }];
}

function namesIn(value: unknown): string[] {
  return isMap(value) ? Object.keys(value) : [];
}
