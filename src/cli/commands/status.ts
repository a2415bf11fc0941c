import type { Command } from 'commander';
import { defineCommand } from '../define-command.js';
import { jsonOption, targetOptions } from '../options.js';
import { deployedText } from '../render/cluster.js';
import { perform, readTargetAndConfig } from '../target.js';

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'status [name]',
    summary: 'show a cluster and its pools',
    description:
      "Show a cluster and its pools. With -f, also each pool's settings that differ from that config.",
    examples: ['gketest status e2e', 'gketest status -f cluster.yaml --json'],
    options: [...targetOptions(), jsonOption()],
    timings: 'line-and-json',
    action: async (session, name) => {
      const { statusOf } = await import('../../commands/status.js');
      const { target, config } = await readTargetAndConfig(session, name);
      await perform(session, target, (inner, named) => statusOf(inner, named, config), deployedText);
    },
  });
}
