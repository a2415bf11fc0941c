import type { Command } from 'commander';
import { splitAtDashes } from '../arguments.js';
import { defineCommand } from '../define-command.js';

const SHELLS = ['bash', 'zsh', 'fish'];

const completion = () => import('../completion/answers.js');

export function register(program: Command): void {
  const command = defineCommand(program, {
    usage: 'completion <shell>',
    summary: 'print a completion script for bash, zsh or fish',
    examples: [
      'eval "$(gketest completion bash)"    # in ~/.bashrc',
      'source <(gketest completion zsh)     # in ~/.zshrc, after compinit',
      'gketest completion fish > ~/.config/fish/completions/gketest.fish',
    ],
    options: [],
    action: async (session, shell) => session.result({}, (await completion()).completionScript(shell)),
  });
  command.registeredArguments[0]?.choices(SHELLS);

  // The scripts call this for each Tab.
  program
    .command('complete [words...]', { hidden: true })
    .action(async () => (await completion()).suggest(program, splitAtDashes(process.argv).passed));
}
