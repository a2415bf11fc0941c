import { Option } from 'commander';
import type { Config } from '../config/types.js';
import type { DeployOptions } from '../library/options.js';
import { masker } from '../process/mask.js';
import { type ConfigFlags, configOptions } from './config-options.js';
import { textOption, timeoutOption } from './options.js';
import type { CliSession } from './session.js';
import { libraryOptions } from './target.js';

export interface DeployFlags extends ConfigFlags {
  keepOnFailure?: boolean;
  artifacts?: string;
  replace?: boolean;
  prune?: boolean;
  stock?: boolean;
}

/** For a command that creates a cluster. */
export function deployOptions(): Option[] {
  return [
    ...configOptions(),
    new Option('--keep-on-failure', 'after a failure, keep the cluster to look at'),
    textOption('--artifacts <folder>', 'after a failure, save diagnostics here before deleting anything'),
    timeoutOption(),
  ];
}

export function stockOption(): Option {
  return new Option('--no-stock', 'create a cluster even if the config has a stock');
}

/** The flags that a second deploy needs in order to want the same cluster. */
function resumeArguments(flags: DeployFlags, masked: (text: string) => string): string[] {
  const settings = (flags.set ?? []).flatMap((setting) =>
    typeof setting === 'string' ? ['--set', masked(setting)] : ['--set-string', masked(setting.literal)],
  );
  const rest = {
    '--cluster-version': flags.clusterVersion,
    '--ttl': flags.ttl,
    '--nodes': flags.nodes,
    '--machine-type': flags.machineType,
    '--kubeconfig': flags.kubeconfig,
    '--no-merge-kubeconfig': flags.mergeKubeconfig === false || undefined,
    '--no-stock': flags.stock === false || undefined,
    '--replace': flags.replace,
    '--prune': flags.prune,
    '--force': flags.force,
  };
  return [...asArguments({ '--preset': flags.preset, '-f': flags.file }), ...settings, ...asArguments(rest)];
}

function asArguments(options: Record<string, unknown>): string[] {
  return Object.entries(options).flatMap(([flag, values]) =>
    [values ?? []].flat().flatMap((value) => (value === true ? [flag] : [flag, String(value)])),
  );
}

export async function libraryDeployOptions(
  session: CliSession<DeployFlags>,
  config: Config,
): Promise<DeployOptions> {
  const { secretsIn } = await import('../config/mask.js');
  const { keepOnFailure, artifacts, replace, prune, stock, ttl, set = [] } = session.flags;
  return {
    ...libraryOptions(session),
    keepOnFailure,
    artifacts,
    replace,
    prune,
    stock,
    resumeArguments: resumeArguments(session.flags, masker(secretsIn(config))),
    renew:
      ttl !== undefined ||
      set.some((setting) => (typeof setting === 'string' ? setting : setting.literal).startsWith('ttl=')),
  };
}
