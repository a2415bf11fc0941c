import { type Command, InvalidArgumentError, Option } from 'commander';
import { defineCommand } from '../define-command.js';
import { changeOptions, type Flags, listOption, textOption } from '../options.js';
import { upgradeText } from '../render/cluster.js';
import type { CliSession } from '../session.js';
import { perform, readTarget } from '../target.js';

interface UpgradeFlags extends Flags {
  to?: string;
  pool?: string[];
  controlPlaneOnly?: boolean;
  surge?: number | 'all';
}

function parseSurge(text: string): number | 'all' {
  if (text.toLowerCase() === 'all') return 'all';
  if (!/^[1-9]\d{0,5}$/.test(text))
    throw new InvalidArgumentError('Expected all, or a whole number above 0.');
  return Number(text);
}

async function action(session: CliSession<UpgradeFlags>, name?: string): Promise<void> {
  const { to, pool: pools, controlPlaneOnly, surge } = session.flags;
  const request = { to, pools, controlPlaneOnly, surge };
  const { upgrade } = await import('../../commands/upgrade.js');
  await perform(
    session,
    await readTarget(session, name),
    (inner, target) => upgrade(inner, target, request),
    upgradeText,
  );
}

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'upgrade [name]',
    summary: 'upgrade the control plane, then the pools',
    description:
      'Upgrade the control plane, then the pools side by side, one minor version at a time. Without --to, ' +
      'pools that are a minor behind catch up, or else the cluster goes one minor further. ' +
      'Scripts should give --to, which is safe to repeat.',
    examples: ['gketest upgrade e2e --to 1.34', 'gketest upgrade e2e --to 1.34 --pool db --surge all'],
    options: [
      textOption('--to <version>', 'such as 1.34 or 1.34.1-gke.1200'),
      listOption('--pool <name>', 'upgrade this pool rather than all'),
      new Option('--control-plane-only', 'upgrade no pool').conflicts(['pool', 'surge']),
      new Option(
        '--surge <count|all>',
        "replace this many of a pool's nodes at once; needs quota for as many more machines",
      ).argParser(parseSurge),
      ...changeOptions(),
    ],
    timings: 'line-and-json',
    action,
  });
}
