import { InvalidArgumentError, Option } from 'commander';
import { OPERATION_KINDS, type Settings } from '../../../sandbox/settings.js';
import { countOption, type Flags, listOption, textOption } from '../../options.js';

export type StartFlags = Flags & Partial<Settings>;

export interface FaultFlags extends Flags {
  cluster?: string;
  pool?: string;
  request?: string;
  times?: number | 'always';
  skip?: number;
  seconds?: number;
  message?: string;
  clear?: boolean;
}

function decimal(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError('Expected a number, 0 or more.');
  return Number(text);
}

function numberOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser(decimal);
}

/** Neither form has a default, so that a setting that is not named stays as it is. */
function switchOptions(name: string, description: string): Option[] {
  return [new Option(`--${name}`).hideHelp(), new Option(`--no-${name}`, description)];
}

function commaOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser((text) => text.split(',').filter(Boolean));
}

function operationSeconds(text: string, earlier: object = {}): object {
  const [seconds = '', named] = text.split('=').toReversed();
  const kinds = OPERATION_KINDS.filter((kind) => named === undefined || kind === named);
  if (kinds.length === 0) throw new InvalidArgumentError(`The kinds are ${OPERATION_KINDS.join(', ')}.`);
  return { ...earlier, ...Object.fromEntries(kinds.map((kind) => [kind, decimal(seconds)])) };
}

export function startOptions(): Option[] {
  return [
    listOption(
      '--operation-seconds <[kind=]n>',
      `time for all of, or one of, ${OPERATION_KINDS.join(', ')}`,
    ).argParser(operationSeconds),
    numberOption('--variation <share>', 'vary those times: 0.3 is ±30%'),
    countOption('--seed <n>', 'seed of the variation'),
    numberOption('--node-ready-seconds <n>', 'nodes turn Ready this long after their operation'),
    numberOption('--drain-seconds <n>', 'how long a disruption budget may hold up a drain'),
    numberOption('--disk-label-seconds <n>', "an attached disk gets its cluster's labels after this long"),
    countOption('--token-seconds <n>', 'life of an access token'),
    countOption('--operation-cap <n>', 'operations at once on a cluster'),
    countOption('--idle-seconds <n>', 'stop after this long with no clusters and no requests'),
    new Option(
      '--clock-offset-seconds <n>',
      "how far Google's clock is ahead; negative for behind",
    ).argParser((text) => (text.startsWith('-') ? -decimal(text.slice(1)) : decimal(text))),
    new Option('--new-project', "a new customer's quotas, such as 250 GB of SSD in a region"),
    new Option('--no-new-project').hideHelp(),
    ...switchOptions('control-planes', 'make clusters without Kubernetes, which is quick and small'),
    ...switchOptions('may-bind-roles', 'the account may not create role bindings'),
    ...switchOptions('may-read-instance-groups', 'the account may not use instance groups'),
    ...switchOptions('may-read-services', 'the account may not see which APIs are enabled'),
    commaOption('--disabled-services <names>', 'APIs that are not enabled, with commas between'),
    commaOption('--missing-zones <zones>', 'zones that do not respond to a list of clusters or disks'),
  ];
}

export function faultOptions(): Option[] {
  return [
    textOption('--location <location>', 'only in this zone or region'),
    textOption('--cluster <name>', 'only on this cluster'),
    textOption('--pool <name>', 'only on this pool'),
    textOption('--request <kind>', 'only on this kind of request, or on any read or change'),
    new Option('--times <n>', 'how many times it strikes, or always (default: 1)').argParser((text) =>
      text === 'always' ? text : decimal(text),
    ),
    countOption('--skip <n>', 'let this many matching requests pass first'),
    numberOption('--seconds <n>', 'how long it lasts, or how long the operation runs before it fails'),
    textOption('--message <text>', "an error text in place of GKE's usual one"),
    new Option('--clear', 'disarm all faults first'),
  ];
}
