import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { GketestError } from '../../errors.js';
import { defineCommand } from '../define-command.js';
import { type Flags, jsonOption, targetOptions, textOption } from '../options.js';
import type { CliSession } from '../session.js';
import { perform, readTarget } from '../target.js';

async function logs(session: CliSession<Flags & { out: string }>, name?: string): Promise<void> {
  const { saveLogs } = await import('../../observe/logs.js');
  const { onEach } = await import('../../observe/find.js');
  const unsaved: string[] = [];
  const command = onEach(async (inner, cluster, member = '') => {
    const result = await saveLogs(inner, cluster, join(session.flags.out, member));
    for (const { part, message } of result.failed)
      inner.emit({ type: 'warning', message: `Not saved: ${part}: ${message}` });
    if (result.saved.length === 0)
      unsaved.push(`Nothing about cluster ${cluster.name} could be saved in ${result.folder}.`);
    return result;
  });
  await perform(session, await readTarget(session, name), command, () => resolve(session.flags.out));
  if (unsaved.length > 0) throw new GketestError('failed', unsaved.join('\n'));
}

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'logs [name]',
    summary: "save a cluster's diagnostics in a folder",
    description:
      "Save the cluster's and its operations' records, nodes, pods, events, custom resources, pod logs and gketest's own commands, " +
      "and print the folder's path. A part that fails does not stop the others.",
    examples: ['gketest logs e2e --out artifacts'],
    options: [
      textOption('--out <folder>', 'where to save them (required)').makeOptionMandatory(),
      ...targetOptions(),
      jsonOption(),
    ],
    timings: 'line-and-json',
    action: logs,
  });
}
