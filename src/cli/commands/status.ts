import type { Command } from 'commander';
import { defineCommand } from '../define-command.js';
import { jsonOption, targetOptions } from '../options.js';
import { clusterText } from '../render/cluster.js';
import { attachWithConfig } from '../target.js';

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
      const { cluster, config } = await attachWithConfig(session, name);
      const info = await cluster.status({ config });
      session.result(info, clusterText(info));
    },
  });
}
