import { type Command, Option } from 'commander';
import { GketestError } from '../../errors.js';
import type { GcResult } from '../../model/gc-report.js';
import { defineCommand } from '../define-command.js';
import {
  dryRunOption,
  type Flags,
  jsonOption,
  kubeconfigOptions,
  locationOf,
  targetOptions,
  textOption,
} from '../options.js';
import { leftoversTable } from '../render/destroyed.js';
import { showPlan } from '../render/plan.js';
import { table } from '../render/table.js';
import type { CliSession } from '../session.js';
import { libraryOptions, readScope, userKubeconfig } from '../target.js';

interface GcFlags extends Flags {
  owner?: string;
  disks?: boolean;
  unverified?: boolean;
}

function collectedText({ deleted, skipped, leftovers, failed, incomplete }: GcResult): string {
  const rows = [
    ...deleted.map(({ name, location }) => ['deleted', 'cluster', name, location, 'expired']),
    ...skipped.map(({ name, location, reason }) => ['spared', 'cluster', name, location, reason]),
  ];
  const text = [table(rows), leftoversTable(leftovers)].filter(Boolean).join('\n');
  return text || failed.length > 0 || incomplete ? text : 'Nothing was found to delete.';
}

async function gc(session: CliSession<GcFlags>): Promise<void> {
  const { owner, disks, unverified, dryRun } = session.flags;
  const { collectGarbage, planGarbageCollection } = await import('../../library/gc.js');
  const options = {
    ...libraryOptions(session, await readScope(session)),
    // A config's location must not hide a forgotten cluster elsewhere.
    location: locationOf(session.flags),
    userKubeconfig: await userKubeconfig(session),
    owner,
    disks,
    unverified,
  };
  if (dryRun) return showPlan(session, await planGarbageCollection(options));
  const result = await collectGarbage(options);
  session.result(result, collectedText(result));
  if (result.failed.length > 0) {
    const { leakError } = await import('../../model/leaks.js');
    throw leakError('gc could not delete everything.', result.failed);
  }
  if (disks && result.unreachable.length > 0) {
    const message = `gc --disks needs to see every cluster, and ${result.unreachable.join(', ')} did not answer.`;
    throw new GketestError('failed', message, { hint: 'Run it again later.' });
  }
  if (result.incomplete)
    throw new GketestError('failed', `gc --disks may have missed disks. ${result.incomplete}`);
}

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'gc',
    summary: "destroy gketest's expired clusters",
    description:
      "Destroy gketest's expired clusters in the project, side by side. It needs no local state, and never " +
      'touches a cluster that gketest did not make or whose expiry it cannot read.',
    examples: ['gketest gc --project my-project --dry-run', 'gketest gc --disks --owner ci'],
    options: [
      textOption('--owner <owner>', 'only what this owner made, as gketest list shows it'),
      new Option('--disks', 'also delete the disposable disks whose gketest cluster is gone'),
      new Option(
        '--unverified',
        'with --disks: also those whose volume could not be read, which may be Retain data',
      ),
      ...kubeconfigOptions('remove the entry from'),
      ...targetOptions(),
      dryRunOption(),
      jsonOption(),
    ],
    timings: 'line-and-json',
    action: gc,
  });
}
