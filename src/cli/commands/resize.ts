import { type Command, Option } from 'commander';
import type { Autoscaling } from '../../config/types.js';
import { GketestError } from '../../errors.js';
import { defineCommand } from '../define-command.js';
import { changeOptions, countOption, type Flags, textOption } from '../options.js';
import { poolTable } from '../render/cluster.js';
import type { CliSession } from '../session.js';
import { perform, readTarget } from '../target.js';

interface ResizeFlags extends Flags {
  pool: string;
  nodes?: number;
  min?: number;
  max?: number;
  totalMin?: number;
  totalMax?: number;
  autoscaling: boolean;
}

function autoscalingOf({
  autoscaling,
  min,
  max,
  totalMin,
  totalMax,
}: ResizeFlags): Autoscaling | false | undefined {
  if (!autoscaling) return false;
  if (min !== undefined && max !== undefined) return { min, max };
  if (totalMin !== undefined && totalMax !== undefined) return { totalMin, totalMax };
  if ((min ?? max ?? totalMin ?? totalMax) === undefined) return undefined;
  throw new GketestError('bad-input', 'Autoscaling needs both of its limits.', {
    hint: 'Give --min and --max, or --total-min and --total-max.',
  });
}

async function action(session: CliSession<ResizeFlags>, name?: string): Promise<void> {
  const { pool, nodes } = session.flags;
  const size = { nodes, autoscaling: autoscalingOf(session.flags) };
  if (nodes === undefined && size.autoscaling === undefined) {
    throw new GketestError('bad-input', `No size is given for pool ${pool}.`, {
      hint: 'Give --nodes, --min and --max, or --no-autoscaling.',
    });
  }
  const { resize } = await import('../../commands/resize.js');
  await perform(
    session,
    await readTarget(session, name),
    (inner, target) => resize(inner, target, pool, size),
    (info) => poolTable(info.pools),
  );
}

export function register(program: Command): void {
  const perZone = ['min', 'max'];
  defineCommand(program, {
    usage: 'resize [name]',
    summary: "set a pool's size or its autoscaling limits",
    description: "Set a pool's size or its autoscaling limits, and wait until exactly its nodes are Ready.",
    examples: [
      'gketest resize e2e --pool loader --nodes 3',
      'gketest resize e2e --pool loader --min 1 --max 6',
      'gketest resize e2e --pool loader --no-autoscaling --nodes 0',
    ],
    options: [
      textOption('--pool <name>', 'the pool (required)').makeOptionMandatory(),
      countOption('--nodes <count>', 'nodes in each zone'),
      countOption('--min <count>', 'autoscale, to at least this many nodes in each zone'),
      countOption('--max <count>', 'autoscale, to at most this many nodes in each zone'),
      countOption('--total-min <count>', 'as --min, over all zones').conflicts(perZone),
      countOption('--total-max <count>', 'as --max, over all zones').conflicts(perZone),
      new Option(
        '--no-autoscaling',
        'turn autoscaling off; without --nodes, the pool keeps its nodes',
      ).conflicts([...perZone, 'totalMin', 'totalMax']),
      ...changeOptions(),
    ],
    timings: 'line-and-json',
    action,
  });
}
