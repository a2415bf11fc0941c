import type { Emit } from '../events.js';
import { causeAndFix, configError, type Fault, refuse, Unreadable } from './faults.js';
import { mergeLayers, toPlain } from './layers.js';
import { madeValid } from './made-valid.js';
import { objectLayer } from './read/object.js';
import { configFiles, environmentLayers } from './read/surroundings.js';
import { GCLOUD_TRACKS, locationOrList, readChoice, readLocations, readProject } from './spellings.js';
import { type MapTree, originAt } from './tree.js';
import type { Config, Settings } from './types.js';
import { expandVariables, variableFaults } from './variables.js';

/** Which cluster a command is about. */
export type TargetKeys = Pick<Config, 'name' | 'project' | 'location' | 'gcloudTrack'>;

interface Sources {
  files?: string[];
  /** What the command's arguments give. A fault in a value that they replace does not count. */
  overrides?: TargetKeys;
  /** The command is about a whole project, so a file's name does not count. */
  nameless?: boolean;
  env: NodeJS.ProcessEnv;
  cwd?: string;
  emit?: Emit;
}

const READERS: { [Key in keyof TargetKeys]-?: (value: unknown) => TargetKeys[Key] } = {
  name: (value) => textOf(value),
  project: (value) => readProject(textOf(value)),
  location: (value) =>
    locationOrList([value].flat().flatMap((item) => (item === undefined ? [] : readLocations(textOf(item))))),
  gcloudTrack: (value) => readChoice(textOf(value), GCLOUD_TRACKS),
};

/** Reads only the keys that name a cluster, so that no other fault in a config can stop a `destroy`. */
export async function loadTarget({
  files,
  overrides = {},
  nameless,
  env,
  cwd = process.cwd(),
  emit,
}: Sources): Promise<TargetKeys> {
  const faults: Fault[] = [];
  const layers: MapTree[] = [];
  const keys = Object.keys(READERS).filter((key) => !(nameless && key === 'name'));
  if (!nameless) keys.push('clusters');
  try {
    for (const file of configFiles(files, cwd)) {
      // Loaded only now: `gketest kubectl` must start quickly, and mostly has no file to read.
      const { readSomeKeys } = await import('./read/some-keys.js');
      layers.push(expandVariables(await readSomeKeys(file, keys, { cwd, emit, faults }), env, emit));
    }
    layers.push(
      ...environmentLayers(env, cwd),
      objectLayer(overrides, { source: 'command line', folder: cwd }),
    );
  } catch (thrown) {
    throw thrown instanceof Unreadable ? configError([thrown.fault]) : thrown;
  }

  const tree = mergeLayers(layers);
  const unfilled = variableFaults(tree).filter(counts);
  if (unfilled.length > 0) throw configError([...faults.filter(counts), ...unfilled]);
  const given = toPlain(tree) as Settings;
  given.location = boundsOf(given);
  const target: Settings = {};
  for (const [key, read] of Object.entries(READERS)) {
    try {
      if (given[key] !== undefined) target[key] = read(given[key]);
    } catch (thrown) {
      faults.push({ origin: originAt(tree, [key]), path: [key], message: causeAndFix(thrown) });
    }
  }
  if (faults.some(counts)) throw configError(faults.filter(counts));
  return madeValid(target as TargetKeys, emit);
}

/** Of a group's members, only the locations are read. */
function counts({ path }: Fault): boolean {
  return path[0] !== 'clusters' || path[2] === 'location';
}

/** Where a config's clusters can be: nothing, if one of them has no location. */
export function boundsOf({
  location,
  clusters,
}: {
  location?: unknown;
  clusters?: unknown;
}): string[] | undefined {
  const members = Object.values(clusters ?? {}).filter((member) => member !== false);
  const own = (members.length > 0 ? members : [{}]).map((member) => member?.location ?? location);
  return own.includes(undefined) ? undefined : [...new Set(own.flat())];
}

function textOf(value: unknown): string {
  return typeof value === 'object'
    ? refuse('must be a single value.', 'Remove the brackets.')
    : String(value);
}
