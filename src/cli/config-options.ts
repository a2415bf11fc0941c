import { Option } from 'commander';
import type { ConfigInput } from '../config/input.js';
import type { Assignment } from '../config/read/set.js';
import type { Config } from '../config/types.js';
import {
  countOption,
  type Flags,
  fileOption,
  listOption,
  locationOf,
  placeOptions,
  textOption,
} from './options.js';
import type { CliSession } from './session.js';

export interface ConfigFlags extends Flags {
  preset?: string;
  set?: Assignment[];
  clusterVersion?: string;
  ttl?: string;
  nodes?: number;
  machineType?: string;
}

/** For a command that describes a cluster. */
export function configOptions(): Option[] {
  return [
    fileOption(),
    textOption('--preset <name>', 'start from a config that ships with gketest, such as minimal or scylla'),
    listOption('--set <key=value>', 'set one key, such as pools.db.nodes=3'),
    setStringOption(),
    ...placeOptions(),
    textOption(
      '--cluster-version <version>',
      'latest, default, oldest, or one that `gketest versions` lists',
    ),
    textOption('--ttl <duration>', 'how long until gc may destroy the cluster, or never'),
    countOption('--nodes <count>', "the default pool's nodes in each zone"),
    textOption('--machine-type <type>', "the default pool's machine type"),
  ];
}

/** It adds to the list of `--set`, so that the later of the two wins. */
function setStringOption(): Option {
  const option = new Option('--set-string <key=text>', 'set one key to any text, as it is; may be repeated');
  option.attributeName = (): string => 'set';
  return option.argParser((literal: string, earlier: Assignment[] = []) => [...earlier, { literal }]);
}

function given<T extends object>(values: T): T {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as T;
}

/** The config that the preset, the files, the environment and the arguments add up to. */
export async function readConfig(
  { flags, env, emit }: Pick<CliSession<ConfigFlags>, 'flags' | 'env' | 'emit'>,
  name?: string,
): Promise<Config> {
  const { loadConfig } = await import('../config/load.js');
  const pool = given({ nodes: flags.nodes, machineType: flags.machineType });
  const overrides: ConfigInput = given({
    name,
    project: flags.project,
    location: locationOf(flags),
    version: flags.clusterVersion,
    ttl: flags.ttl,
    pools: Object.keys(pool).length > 0 ? { 'default-pool': pool } : undefined,
  });
  return loadConfig({ preset: flags.preset, files: flags.file, sets: flags.set, overrides, env, emit });
}
