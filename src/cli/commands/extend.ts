import type { Command } from 'commander';
import type { ClusterSummary } from '../../model/reports.js';
import { defineCommand } from '../define-command.js';
import { changeOptions, type Flags, textOption } from '../options.js';
import { eachText, expiryText } from '../render/cluster.js';
import { perform, readTarget } from '../target.js';

export function register(program: Command): void {
  defineCommand<Flags & { ttl: string }>(program, {
    usage: 'extend [name]',
    summary: "move a cluster's expiry",
    description: 'Set when gc may destroy a cluster, counting from now.',
    examples: ['gketest extend e2e --ttl 8h', 'gketest extend e2e --ttl never'],
    options: [
      textOption('--ttl <duration>', 'how long from now, or never (required)').makeOptionMandatory(),
      ...changeOptions(),
    ],
    timings: 'line-and-json',
    action: async (session, name) => {
      const { extend } = await import('../../commands/extend.js');
      const { onEach } = await import('../../observe/find.js');
      const command = onEach((inner, cluster) => extend(inner, cluster, session.flags.ttl));
      const text = eachText(
        (cluster: ClusterSummary) => `Cluster ${cluster.name} expires: ${expiryText(cluster)}`,
      );
      await perform(session, await readTarget(session, name), command, text);
    },
  });
}
