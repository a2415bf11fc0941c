import type { Command } from 'commander';
import { type ConfigFlags, configOptions, readConfig } from '../config-options.js';
import { defineCommand } from '../define-command.js';
import { jsonOption } from '../options.js';

export function register(program: Command): void {
  defineCommand<ConfigFlags>(program, {
    usage: 'validate [name]',
    summary: 'check a config and print it resolved',
    description: 'Check a config, with no gcloud and no network, and print it resolved, with secrets masked.',
    examples: [
      'gketest validate -f cluster.yaml',
      'gketest validate --preset scylla --set pools.scylla.nodes=3',
    ],
    options: [...configOptions(), jsonOption()],
    action: async (session, name) => {
      const [{ maskSecrets }, { configWarnings }, { dump }] = await Promise.all([
        import('../../config/mask.js'),
        import('../../config/warnings.js'),
        import('js-yaml'),
      ]);
      const config = maskSecrets(await readConfig(session, name));
      for (const message of configWarnings(config)) session.emit({ type: 'warning', message });
      session.result(config, dump(config, { lineWidth: -1, noRefs: true }));
    },
  });
}
