import { InvalidArgumentError, Option } from 'commander';

/** The values of the options in this file. A command has only those that it declares. */
export interface Flags {
  json?: boolean;
  quiet?: boolean;
  verbose?: boolean;
  sandbox?: boolean;
  dryRun?: boolean;
  force?: boolean;
  timeout?: string;
  project?: string;
  location?: string;
  zone?: string;
  region?: string;
  file?: string[];
  kubeconfig?: string;
  mergeKubeconfig?: boolean;
}

/** An empty value is most often an unset shell variable, and must not fall back to a default. */
function nonEmpty(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

export function textOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser(nonEmpty);
}

export function listOption(flags: string, description: string): Option {
  return new Option(flags, `${description}; may be repeated`).argParser(
    (value: string, earlier: string[] = []) => [...earlier, nonEmpty(value)],
  );
}

export function countOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser((value: string) => {
    if (!/^\d{1,6}$/.test(value)) throw new InvalidArgumentError('Expected a whole number, 0 or more.');
    return Number(value);
  });
}

export function jsonOption(): Option {
  return new Option('--json', 'print one JSON object on stdout, on failure too');
}

export function dryRunOption(): Option {
  return new Option('--dry-run', 'show what would be done, and change nothing');
}

export function forceOption(): Option {
  return new Option('--force', 'go on even if gketest did not create the cluster');
}

export function timeoutOption(): Option {
  return textOption('--timeout <duration>', 'give up after this long, such as 90s, 45m or 1h30m');
}

export function fileOption(): Option {
  return listOption('-f, --file <file>', 'config file, or - for stdin (default: ./gketest.yaml)');
}

export function placeOptions(): Option[] {
  return [
    textOption('--project <id>', 'Google Cloud project'),
    textOption('--location <location>', 'zone or region; also spelt --zone and --region'),
    textOption('--zone <zone>', 'same as --location').hideHelp().conflicts(['location', 'region']),
    textOption('--region <region>', 'same as --location').hideHelp().conflicts('location'),
  ];
}

export function locationOf(flags: Flags): string | undefined {
  return flags.location ?? flags.zone ?? flags.region;
}

/** For a command that looks in a project for clusters that exist. */
export function targetOptions(): Option[] {
  return [fileOption(), ...placeOptions(), timeoutOption()];
}

/** For a command that changes a cluster that exists. */
export function changeOptions(): Option[] {
  return [...targetOptions(), forceOption(), dryRunOption(), jsonOption()];
}

export function kubeconfigOptions(verb: 'merge the entry into' | 'remove the entry from'): Option[] {
  return [
    textOption('--kubeconfig <file>', `${verb} this file (default: $KUBECONFIG, else ~/.kube/config)`),
    new Option('--no-merge-kubeconfig', 'leave your kubeconfig alone').conflicts('kubeconfig'),
  ];
}

/** Every command has these, so that a script or an alias can always give them. */
export function commonOptions(): Option[] {
  return [
    new Option('--sandbox', 'use the offline GKE on this machine (or set GKETEST_SANDBOX=1)'),
    new Option('-q, --quiet', 'print only results, warnings and errors').conflicts('verbose'),
    new Option('-v, --verbose', 'also print each command that is run, ready to paste'),
  ];
}
