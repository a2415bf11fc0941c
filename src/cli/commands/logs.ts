import type { Command } from 'commander';
import { GketestError } from '../../errors.js';
import { defineCommand } from '../define-command.js';
import { type Flags, jsonOption, targetOptions, textOption } from '../options.js';
import type { Session } from '../session.js';
import { attach } from '../target.js';

async function logs(session: Session<Flags & { out: string }>, name?: string): Promise<void> {
  const cluster = await attach(session, name);
  const result = await cluster.saveLogs(session.flags.out);
  for (const { part, message } of result.failed) {
    session.emit({ type: 'warning', message: `Not saved: ${part}: ${message}` });
  }
  session.result(result, result.folder);
  if (result.saved.length === 0) {
    throw new GketestError(
      'failed',
      `Nothing about cluster ${cluster.name} could be saved in ${result.folder}.`,
    );
  }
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
