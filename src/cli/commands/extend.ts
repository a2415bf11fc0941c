import type { Command } from 'commander';
import { defineCommand } from '../define-command.js';
import { changeOptions, type Flags, textOption } from '../options.js';
import { expiryText } from '../render/cluster.js';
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
      const { onCluster } = await import('../../observe/find.js');
      await perform(
        session,
        await readTarget(session, name),
        onCluster(extend, session.flags.ttl),
        (extended) => `Cluster ${extended.name} expires: ${expiryText(extended)}`,
      );
    },
  });
}
