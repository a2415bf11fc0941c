import type { Command } from 'commander';
import { defineCommand } from '../define-command.js';
import { deployOptions, stockOption } from '../deploy-options.js';
import { dryRunOption, textOption } from '../options.js';
import type { RunFlags } from '../run/action.js';

export function register(program: Command): void {
  defineCommand<RunFlags>(program, {
    usage: 'run [name]',
    passes: 'command',
    summary: 'deploy a new cluster, run a command, and always destroy the cluster',
    description:
      'Deploy a new cluster, run a command with KUBECONFIG pointing at it, and destroy it, also when cancelled ' +
      "or killed. The command's input, output and exit code pass through. A name that exists is refused.",
    examples: [
      'gketest run -f cluster.yaml -- go test ./e2e/...',
      'gketest run --timeout 45m --artifacts logs --junit junit.xml -- npm test',
      'gketest --sandbox run -- kubectl get nodes',
    ],
    options: [
      ...deployOptions(),
      stockOption(),
      textOption('--junit <file>', 'write JUnit XML with a case for each of deploy, command and destroy'),
      textOption('--result <file>', 'write the outcome as JSON, whatever it is'),
      dryRunOption(),
    ],
    action: async (session, name) => (await import('../run/action.js')).runAction(session, name),
  });
}
