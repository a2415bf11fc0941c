import type { Emit } from '../events.js';
import { configError, type Fault, Unreadable } from './faults.js';
import type { ConfigInput, PoolInput } from './input.js';
import { mergeLayers } from './layers.js';
import { madeValid } from './made-valid.js';
import { fileLayer, readConfigText } from './read/file.js';
import { objectLayer } from './read/object.js';
import { presetLayers } from './read/presets.js';
import { type Assignment, setLayer } from './read/set.js';
import { configFiles, environmentLayers } from './read/surroundings.js';
import { type MapTree, originAt } from './tree.js';
import type { Config, PoolConfig } from './types.js';
import { validate } from './validate.js';
import { expandVariables, variableFaults } from './variables.js';

interface Surroundings {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  emit?: Emit;
}

interface Sources extends Surroundings {
  preset?: string;
  /** `-` is standard input. With none, ./gketest.yaml is read if it is there. */
  files?: string[];
  sets?: Assignment[];
  /** What the command's other options set. */
  overrides?: ConfigInput;
}

type Reader = (faults: Fault[]) => MapTree | MapTree[] | Promise<MapTree | MapTree[]>;

/** A command's config. Later wins: preset, files, environment, `--set`, other options. */
export function loadConfig(sources: Sources): Promise<Config> {
  const { preset, files, sets = [], overrides = {}, env = process.env, cwd = process.cwd(), emit } = sources;
  const readers: Reader[] = [
    ...configFiles(files, cwd).map(
      (file): Reader =>
        async (faults) =>
          expandVariables(fileLayer(await readConfigText(file, cwd), faults), env, emit),
    ),
    () => environmentLayers(env, cwd),
    ...sets.map(
      (setting): Reader =>
        (faults) =>
          setLayer(setting, cwd, faults),
    ),
    () => objectLayer(overrides, { source: 'command line', folder: cwd }),
    () => objectLayer({ preset }, { source: 'command line', folder: cwd }),
  ];
  return build(readers, env, emit);
}

/** A program's config. The environment fills only what it leaves unset. A resolved one comes back equal. */
export function resolveConfig(input: ConfigInput, surroundings: Surroundings = {}): Promise<Config> {
  const { env = process.env, cwd = process.cwd(), emit } = surroundings;
  return build(
    [() => environmentLayers(env, cwd), () => objectLayer(input, { source: 'config', folder: cwd })],
    env,
    emit,
  );
}

/** One more pool, checked against the cluster that it is to join. */
export async function resolvePool(
  name: string,
  input: PoolInput,
  cluster: Config,
  { cwd }: { cwd?: string } = {},
): Promise<PoolConfig> {
  const { pools } = await resolveConfig(
    { ...cluster, pools: { [name]: input }, addons: undefined },
    { env: {}, cwd },
  );
  return pools[name] ?? {};
}

async function build(readers: Reader[], env: NodeJS.ProcessEnv, emit: Emit | undefined): Promise<Config> {
  const faults: Fault[] = [];
  let complete = true;
  const read = async (reader: Reader): Promise<MapTree[]> => {
    try {
      return [await reader(faults)].flat();
    } catch (thrown) {
      if (!(thrown instanceof Unreadable)) throw thrown;
      faults.push(thrown.fault);
      complete = false;
      return [];
    }
  };
  const layers: MapTree[] = [];
  for (const reader of readers) layers.push(...(await read(reader)));
  const presets = await read(() => presetLayers(layers, faults));
  // With a layer or a variable missing, the rest could show faults that it would have put right.
  if (!complete) throw configError(faults);
  const tree = mergeLayers([...presets, ...layers]);
  const unfilled = variableFaults(tree);
  if (unfilled.length > 0) throw configError([...faults, ...unfilled]);

  const { config, problems } = await validate(tree, env);
  for (const problem of problems) faults.push({ ...problem, origin: originAt(tree, problem.path) });
  if (faults.length > 0) throw configError(faults);
  return madeValid(config, emit);
}
